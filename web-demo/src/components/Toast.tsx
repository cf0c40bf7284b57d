import { X } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { notice } from "../state/notice";

const SHOWN_MS = 5000;

function dismiss(): void {
  notice.value = undefined;
}

export function Toast(): JSX.Element {
  const shown = notice.value;

  useEffect(() => {
    // An Undo is the only way back, so it does not expire.
    if (!shown || shown.isError || shown.action) return;
    const timer = setTimeout(dismiss, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);

  return (
    <div class="toast-area" role="status" aria-label="Messages">
      {shown && (
        <div class="toast">
          {shown.isError && <span class="mark refused" />}
          <p>{shown.text}</p>
          {shown.action && (
            <button
              type="button"
              class="button"
              onClick={() => {
                dismiss();
                shown.action?.run();
              }}
            >
              {shown.action.label}
            </button>
          )}
          <button type="button" class="button quiet icon" aria-label="Dismiss" onClick={dismiss}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
