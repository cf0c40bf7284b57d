import type { JSX } from "preact";
import type { Freshness } from "../state/results";

/** Says that a pane does not follow from the present input. A current one needs no mark. */
export function FreshnessBadge({ freshness }: { freshness: Freshness }): JSX.Element | null {
  if (freshness === "current") return null;
  if (freshness === "stale") return <span class="badge mangled">Stale</span>;
  return <span class="updating-note">Updating…</span>;
}
