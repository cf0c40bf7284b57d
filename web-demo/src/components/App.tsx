import { useSignal } from "@preact/signals";
import { FileUp } from "lucide-preact";
import type { JSX } from "preact";
import { openFiles } from "../state/open";
import { Header } from "./Header";
import { Results } from "./Results";
import { SourcePane } from "./SourcePane";
import { Splitter } from "./Splitter";
import { Toast } from "./Toast";

export function App(): JSX.Element {
  const isDropping = useSignal(false);
  const holdsFiles = (event: DragEvent): boolean =>
    event.dataTransfer?.types.includes("Files") ?? false;

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the Open button does the same.
    <div
      class="app"
      onDragOver={(event) => {
        if (!holdsFiles(event)) return;
        event.preventDefault();
        isDropping.value = true;
      }}
      onDragLeave={({ relatedTarget }) => {
        if (!relatedTarget) isDropping.value = false;
      }}
      onDrop={(event) => {
        if (!holdsFiles(event)) return;
        event.preventDefault();
        isDropping.value = false;
        openFiles(Array.from(event.dataTransfer?.files ?? []));
      }}
    >
      <Header />
      <main>
        <SourcePane />
        <Splitter />
        <Results />
      </main>
      <Toast />
      {isDropping.value && (
        <div class="drop-zone">
          <FileUp size={32} />
          Drop .json, .yaml, .graphql or .proto files
        </div>
      )}
    </div>
  );
}
