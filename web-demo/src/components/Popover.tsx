import type { ComponentChildren, JSX } from "preact";
import { useId, useRef } from "preact/hooks";

interface Props {
  button: ComponentChildren;
  /** For a button that shows only an icon. */
  label?: string;
  children: (close: () => void) => ComponentChildren;
}

const MARGIN = 8;

/** A button with a panel under it. The browser sees to Escape, outside clicks and focus. */
export function Popover({ button, label, children }: Props): JSX.Element {
  const id = useId();
  const trigger = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);

  function place(): void {
    if (!trigger.current || !panel.current) return;
    const { bottom, left, right } = trigger.current.getBoundingClientRect();
    panel.current.style.setProperty("--top", `${bottom + MARGIN}px`);
    panel.current.style.setProperty("--left", `${left}px`);
    panel.current.style.setProperty("--right", `${right}px`);
  }

  return (
    <>
      <button
        type="button"
        class={label ? "button quiet icon" : "button"}
        aria-label={label}
        title={label}
        popovertarget={id}
        ref={trigger}
        onClick={place}
      >
        {button}
      </button>
      <div id={id} class="popover" popover="auto" ref={panel}>
        {children(() => panel.current?.hidePopover())}
      </div>
    </>
  );
}
