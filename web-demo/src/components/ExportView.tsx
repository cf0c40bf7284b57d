import { Download } from "lucide-preact";
import type { JSX } from "preact";
import { Editor } from "../editor/Editor";
import type { Exported, ExportForm } from "../engine/types";
import { exportForm, exportForms, type Freshness, shownForm } from "../state/results";
import { Choice } from "./Choice";
import { CopyButton } from "./CopyButton";
import { ProblemList } from "./Problems";

const FORM_LABELS: Record<ExportForm, string> = {
  tools: "MCP tools",
  declarations: "Declarations",
  "chat-completions": "Chat Completions",
  output: "Output schema",
};

/** All the tools, fitted to the chosen target. Only a current file can be taken away. */
export function ExportView({
  file,
  freshness,
}: {
  file: Exported;
  freshness: Freshness;
}): JSX.Element {
  const isDisabled = freshness !== "current";
  return (
    <>
      <div class="bar export-bar">
        <Choice
          label="Form"
          look="tabs"
          choices={exportForms.value.map((form) => [form, FORM_LABELS[form]])}
          value={shownForm.value}
          onChange={(form) => {
            exportForm.value = form;
          }}
        />
        <span class="spacer" />
        <CopyButton text={file.text} what="the JSON" isDisabled={isDisabled} />
        <button type="button" class="button" disabled={isDisabled} onClick={() => download(file)}>
          <Download /> Download
        </button>
      </div>
      <ProblemList label="Left out of the export" problems={file.remarks} />
      <Editor id="export" label="Exported JSON" language="json" text={file.text} />
    </>
  );
}

function download({ fileName, text }: Exported): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
