import { useComputed } from "@preact/signals";
import { Braces, FolderOpen } from "lucide-preact";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Editor, rewrite } from "../editor/Editor";
import { tidy } from "../engine/json";
import { EXTENSIONS, openFiles } from "../state/open";
import { analysed, problems } from "../state/results";
import { editFile, kind, openFile, showLatest, spotlight, workspaceId } from "../state/store";
import { KIND_LABELS, KINDS, type Role } from "../state/workspace";
import { Choice } from "./Choice";
import { FileTabs } from "./FileTabs";
import { ProblemList } from "./Problems";

const HINTS: Record<Role, string> = {
  tools: "Paste MCP tools, a vendor's declarations or request, or a schema",
  openapi: "Paste an OpenAPI document, in YAML or JSON",
  schema: "Paste SDL or an introspection result",
  operations: "Write queries and mutations",
  scalars: '{ "DateTime": "string" }',
  proto: "Paste a .proto file",
};

export function SourcePane(): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  const shownName = useComputed(() => openFile.value.name);
  const ownProblems = useComputed(() =>
    problems.value.filter(({ place }) => place?.file === shownName.value),
  );
  const { name, role, text } = openFile.value;
  const id = JSON.stringify([workspaceId.value, "file", name]);
  const language = /\.json$/i.test(name) ? "json" : kind.value;
  const place = spotlight.value?.place;

  return (
    <section class="card source" aria-label="Source">
      <div class="bar kinds">
        <Choice
          label="Kind of source"
          look="segments"
          choices={KINDS.map((it) => [it, KIND_LABELS[it]])}
          value={kind.value}
          onChange={showLatest}
        />
        <span class="spacer" />
        <button
          type="button"
          class="button"
          title="Open files"
          onClick={() => picker.current?.click()}
        >
          <FolderOpen /> <span class="if-room">Open</span>
        </button>
        <input
          type="file"
          hidden
          multiple
          accept={EXTENSIONS}
          ref={picker}
          onChange={({ currentTarget }) => {
            openFiles(Array.from(currentTarget.files ?? []));
            currentTarget.value = "";
          }}
        />
      </div>
      <FileTabs>
        {language === "json" && (
          <button
            type="button"
            class="button quiet icon"
            aria-label="Format the JSON"
            title="Format the JSON"
            onClick={() => rewrite(id, tidy(text))}
          >
            <Braces />
          </button>
        )}
      </FileTabs>
      <Editor
        id={id}
        label={`Source: ${name}`}
        language={language}
        text={text}
        hint={HINTS[role]}
        onChange={(edited) => editFile(name, { text: edited })}
        problems={ownProblems.value}
        spotlight={place?.file === name ? place : undefined}
      />
      <ProblemList
        label="Problems in the source"
        problems={problems.value}
        isUpdating={analysed.isPending.value}
      />
    </section>
  );
}
