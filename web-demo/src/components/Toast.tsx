import { X } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { notice } from "../state/notice";

const PLAIN_MS = 5000;
const WITH_ACTION_MS = 12_000;

function dismiss(): void {
  notice.value = undefined;
}

export function Toast(): JSX.Element {
  const shown = notice.value;

  useEffect(() => {
    if (!shown || shown.isError) return;
    const timer = setTimeout(dismiss, shown.action ? WITH_ACTION_MS : PLAIN_MS);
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
