import { Pencil, Plus, Trash2 } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { complain } from "../state/notice";
import { addFile, choose, files, kind, openFile, removeFile, renameFile } from "../state/store";
import { type Kind, MAX_FILES, type Role } from "../state/workspace";
import { Choice } from "./Choice";
import { NameForm } from "./NameForm";
import { Popover } from "./Popover";
import { Removal } from "./Removal";

const SAMPLE_NAMES: Partial<Record<Kind, string>> = {
  openapi: "schemas/money.yaml",
  graphql: "fragments.graphql",
  protobuf: "shop/v1/money.proto",
};

/** `children` are more tools for the open file. */
export function FileTabs({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="bar file-tabs">
      <Choice
        label="File"
        look="tabs"
        choices={files.value.map((file) => [file.name, file.name])}
        value={openFile.value.name}
        onChange={(file) => choose({ file })}
      />
      <span class="spacer" />
      {children}
      {kind.value !== "json" && <FileTools />}
    </div>
  );
}

function FileTools(): JSX.Element {
  const file = openFile.value;
  const isGraphQL = kind.value === "graphql";
  const others = files.value.filter(({ name }) => name !== file.name);
  const nameLabel = isGraphQL ? "File name" : "The path by which other files name it";

  function add(name: string, fields: FormData): void {
    if (files.value.length < MAX_FILES)
      addFile({ name, role: (fields.get("role") ?? file.role) as Role, text: "" });
    else complain(`A workspace holds at most ${MAX_FILES} files.`);
  }

  return (
    <>
      <Popover label={`Rename ${file.name}`} button={<Pencil />}>
        {(close) => (
          <NameForm
            key={file.name}
            label={nameLabel}
            action="Rename"
            initial={file.name}
            taken={others}
            onSubmit={(name) => {
              close();
              renameFile(file.name, name);
            }}
          />
        )}
      </Popover>
      {others.some(({ role }) => role === file.role) && (
        <Popover label={`Remove ${file.name}`} button={<Trash2 />}>
          {(close) => (
            <Removal
              question={`Remove ${file.name} from this workspace?`}
              action="Remove"
              onConfirm={() => {
                close();
                removeFile(file);
              }}
            />
          )}
        </Popover>
      )}
      <Popover label="Add a file" button={<Plus />}>
        {(close) => (
          <NameForm
            label={nameLabel}
            action="Add"
            placeholder={SAMPLE_NAMES[kind.value]}
            taken={files.value}
            onSubmit={(name, fields) => {
              close();
              add(name, fields);
            }}
          >
            {isGraphQL && (
              <label>
                It holds
                <select name="role">
                  <option value="operations">operations</option>
                  <option value="schema">more of the schema</option>
                </select>
              </label>
            )}
          </NameForm>
        )}
      </Popover>
    </>
  );
}
