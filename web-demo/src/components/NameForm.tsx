import type { ComponentChildren, JSX } from "preact";

interface Props {
  label: string;
  action: string;
  initial?: string;
  placeholder?: string;
  /** Names that others have. */
  taken: readonly { name: string }[];
  onSubmit: (name: string, fields: FormData) => void;
  children?: ComponentChildren;
}

/** Asks for a name that is free. */
export function NameForm({
  label,
  action,
  initial,
  placeholder,
  taken,
  onSubmit,
  children,
}: Props): JSX.Element {
  return (
    <form
      class="fields"
      onSubmit={(event) => {
        event.preventDefault();
        const fields = new FormData(event.currentTarget);
        event.currentTarget.reset();
        onSubmit(String(fields.get("name")).trim(), fields);
      }}
    >
      {children}
      <div class="name-row">
        <label class="stacked">
          {label}
          <input
            type="text"
            name="name"
            required
            pattern=".*\S.*"
            defaultValue={initial}
            placeholder={placeholder}
            onInput={({ currentTarget }) => {
              const isTaken = taken.some(({ name }) => name === currentTarget.value.trim());
              currentTarget.setCustomValidity(isTaken ? "Another has this name." : "");
            }}
          />
        </label>
        <button type="submit" class="button primary">
          {action}
        </button>
      </div>
    </form>
  );
}
