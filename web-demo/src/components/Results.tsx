import type { JSX } from "preact";
import { analysed, freshnessOf, loadedBytes, loadFailure, rows, targets } from "../state/results";
import { workspaceId } from "../state/store";
import { Detail } from "./Detail";
import { Grid } from "./Grid";
import { UsageBar } from "./UsageBar";

export function Results(): JSX.Element {
  if (rows.value.length === 0) return <Placeholder />;
  return (
    <div class={`results ${freshnessOf()}`} key={workspaceId.value}>
      <Grid />
      <Detail />
      <UsageBar />
    </div>
  );
}

function Placeholder(): JSX.Element {
  const isWaiting = !loadFailure.value && (analysed.isPending.value || targets.value.length === 0);
  const [title, text] = placeholderWords(isWaiting);
  return (
    <div class="card placeholder">
      <img src="logo.svg" alt="" width={44} height={44} />
      <h2>{title}</h2>
      {isWaiting && <div class="progress" role="progressbar" aria-label={title} />}
      <p>{text}</p>
    </div>
  );
}

function placeholderWords(isWaiting: boolean): [title: string, text: string] {
  if (loadFailure.value) {
    return [
      "toolshape could not be loaded",
      `Reload the page to try again (${loadFailure.value}).`,
    ];
  }
  if (targets.value.length === 0) {
    return [
      "Loading toolshape",
      `${(loadedBytes.value / 1e6).toFixed(1)} MB of WebAssembly so far`,
    ];
  }
  if (isWaiting) return ["Checking your tools", `Against ${targets.value.length} targets`];
  return ["No tools yet", "The message under the source says what is missing. Or pick an example."];
}
