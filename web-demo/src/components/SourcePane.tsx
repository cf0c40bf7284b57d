import { useComputed } from "@preact/signals";
import { Braces, FolderOpen } from "lucide-preact";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Editor } from "../editor/Editor";
import { indent } from "../engine/json";
import { EXTENSIONS, openFiles } from "../state/open";
import { analysis } from "../state/results";
import { editFile, edition, kind, openFile, spotlight, switchKind } from "../state/store";
import { KINDS, type Role } from "../state/workspace";
import { Choice } from "./Choice";
import { FileTabs } from "./FileTabs";
import { Problems } from "./Problems";
import { KIND_LABELS } from "./words";

const HINTS: Record<Role, string> = {
  tools: "Paste a tool, a list of tools or a tools/list result",
  schema: "Paste SDL or an introspection result",
  operations: "Write queries and mutations",
  scalars: '{ "DateTime": "string" }',
  proto: "Paste a .proto file",
};

export function SourcePane(): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  const shownName = useComputed(() => openFile.value.name);
  const problems = useComputed(() =>
    analysis.value.problems.filter(({ place }) => place?.file === shownName.value),
  );
  const { name, role, text } = openFile.value;
  const language = /\.json$/i.test(name) ? "json" : kind.value;
  const place = spotlight.value?.place;

  return (
    <section class="card source" aria-label="Source">
      <div class="bar">
        <Choice
          label="Kind of source"
          look="segments"
          choices={KINDS.map((it) => [it, KIND_LABELS[it]])}
          value={kind.value}
          onChange={switchKind}
        />
        <span class="spacer" />
        {language === "json" && (
          <button
            type="button"
            class="button quiet icon"
            aria-label="Format the JSON"
            title="Format the JSON"
            onClick={() => editFile(name, indent(text))}
          >
            <Braces />
          </button>
        )}
        <button type="button" class="button" onClick={() => picker.current?.click()}>
          <FolderOpen /> Open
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
      {kind.value !== "json" && <FileTabs />}
      <Editor
        key={`${edition.value} ${name}`}
        label={`Source: ${name}`}
        language={language}
        text={text}
        hint={HINTS[role]}
        onChange={(edited) => editFile(name, edited)}
        problems={problems.value}
        spotlight={place?.file === name ? place : undefined}
      />
      <Problems />
    </section>
  );
}
