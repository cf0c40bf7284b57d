import { Download } from "lucide-preact";
import type { JSX } from "preact";
import { Editor } from "../editor/Editor";
import type { Exported, ExportForm } from "../engine/types";
import { exported, exportForm, target, targets } from "../state/results";
import { Choice } from "./Choice";
import { CopyButton } from "./CopyButton";

/** All the tools, fitted to the chosen target. */
export function ExportView(): JSX.Element {
  const file = exported.value;
  const choices: [ExportForm, string][] = [
    ["tools", "MCP tools"],
    ["declarations", "Declarations"],
  ];
  if (targets.value.some(({ name, hasChatForm }) => name === target.value && hasChatForm)) {
    choices.push(["chat-completions", "Chat Completions"]);
  }
  return (
    <>
      <div class="bar export-bar">
        <Choice
          label="Form"
          look="tabs"
          choices={choices}
          value={
            choices.some(([form]) => form === exportForm.value) ? exportForm.value : "declarations"
          }
          onChange={(form) => {
            exportForm.value = form;
          }}
        />
        <span class="spacer" />
        {file && (
          <>
            <CopyButton text={file.text} what="the JSON" />
            <button type="button" class="button" onClick={() => download(file)}>
              <Download /> Download
            </button>
          </>
        )}
      </div>
      <Editor label="Exported JSON" language="json" text={file?.text ?? ""} />
    </>
  );
}

function download({ fileName, text }: Exported): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
