import type { JSX } from "preact";

/** The second step of deleting something. It is never where the first was, so a double click is safe. */
export function Removal({
  question,
  action,
  onConfirm,
}: {
  question: string;
  action: string;
  onConfirm: () => void;
}): JSX.Element {
  return (
    <div class="removal">
      <p>{question}</p>
      <button
        type="button"
        class="button danger"
        onClick={({ detail }) => detail < 2 && onConfirm()}
      >
        {action}
      </button>
    </div>
  );
}
