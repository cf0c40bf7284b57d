import { useSignal } from "@preact/signals";
import { Check, Copy } from "lucide-preact";
import type { JSX } from "preact";
import { complain, copy } from "../state/notice";

const CONFIRMATION_MS = 1500;

export function CopyButton({
  text,
  what,
  isPrimary,
  isDisabled,
}: {
  text: string;
  what: string;
  isPrimary?: boolean;
  isDisabled?: boolean;
}): JSX.Element {
  const isCopied = useSignal(false);

  async function onClick(): Promise<void> {
    isCopied.value = await copy(text);
    if (!isCopied.value)
      complain("The browser did not allow copying. Select the text and copy it.");
    setTimeout(() => {
      isCopied.value = false;
    }, CONFIRMATION_MS);
  }

  return (
    <button
      type="button"
      class={`button copy ${isPrimary ? "primary" : ""}`}
      disabled={isDisabled}
      onClick={onClick}
    >
      {isCopied.value ? <Check /> : <Copy />}
      <span aria-live="polite">{isCopied.value ? "Copied" : "Copy"}</span>
      <span class="unseen"> {what}</span>
    </button>
  );
}
