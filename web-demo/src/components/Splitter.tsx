import { useSignal, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";

const [LEAST, MOST] = [20, 60];
const KEY_STEPS: Record<string, number> = { ArrowLeft: -2, ArrowRight: 2 };

/** Sets the source's share of the width, in percent. */
export function Splitter(): JSX.Element {
  const share = useSignal(33);
  const resize = (percent: number): void => {
    share.value = Math.min(MOST, Math.max(LEAST, percent));
  };
  useSignalEffect(() => document.body.style.setProperty("--source-width", `${share.value}%`));

  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label="Width of the source"
      aria-orientation="vertical"
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      aria-valuenow={Math.round(share.value)}
      onKeyDown={({ key }) => resize(share.value + (KEY_STEPS[key] ?? 0))}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resize((clientX / innerWidth) * 100);
      }}
    />
  );
}
