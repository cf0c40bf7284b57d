import type { JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { keepInView } from "./scrolling";

interface Props<T extends string> {
  label: string;
  look: "segments" | "tabs";
  choices: [value: T, label: string][];
  value: T;
  onChange: (value: T) => void;
}

/** One of a few. They are radio buttons, so the arrow keys move between them. */
export function Choice<T extends string>({
  label,
  look,
  choices,
  value,
  onChange,
}: Props<T>): JSX.Element {
  const name = useId();
  const group = useRef<HTMLDivElement>(null);
  const index = choices.findIndex(([choice]) => choice === value);
  useLayoutEffect(() => keepInView(group.current, group.current?.children[index]), [index, value]);
  return (
    <div class={`choice ${look}`} role="radiogroup" aria-label={label} ref={group}>
      {choices.map(([choice, text]) => (
        <label key={choice}>
          <input
            type="radio"
            name={name}
            checked={choice === value}
            onChange={() => onChange(choice)}
          />
          {text}
        </label>
      ))}
    </div>
  );
}
