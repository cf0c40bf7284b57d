import { Plus, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { complain } from "../state/notice";
import {
  files,
  kind,
  openFile,
  openFileName,
  replaceWork,
  update,
  workspace,
} from "../state/store";
import { MAX_FILES } from "../state/workspace";
import { Choice } from "./Choice";
import { Popover } from "./Popover";

export function FileTabs(): JSX.Element {
  const { name, role } = openFile.value;
  const isProtobuf = kind.value === "protobuf";
  const hasSibling = files.value.some((file) => file.role === role && file.name !== name);

  function remove(): void {
    const others = files.value.filter((file) => file.name !== name);
    replaceWork({ ...workspace.value, files: others }, `Removed ${name}.`);
  }

  function add(added: string): void {
    if (!files.value.some((file) => file.name === added)) {
      if (files.value.length === MAX_FILES) {
        complain(`The playground holds at most ${MAX_FILES} files.`);
        return;
      }
      update({
        files: [
          ...files.value,
          { name: added, role: isProtobuf ? "proto" : "operations", text: "" },
        ],
      });
    }
    openFileName.value = added;
  }

  return (
    <div class="bar file-tabs">
      <Choice
        label="File"
        look="tabs"
        choices={files.value.map((file) => [file.name, file.name])}
        value={name}
        onChange={(chosen) => {
          openFileName.value = chosen;
        }}
      />
      <span class="spacer" />
      {hasSibling && (
        <button
          type="button"
          class="button quiet icon"
          aria-label={`Remove ${name}`}
          onClick={remove}
        >
          <Trash2 />
        </button>
      )}
      <Popover label="Add a file" button={<Plus />}>
        {(close) => (
          <form
            class="fields"
            onSubmit={(event) => {
              event.preventDefault();
              add(String(new FormData(event.currentTarget).get("name")).trim());
              event.currentTarget.reset();
              close();
            }}
          >
            <label class="stacked">
              {isProtobuf ? "The path by which it is imported" : "Name of the operations file"}
              <input
                type="text"
                name="name"
                required
                pattern=".*\S.*"
                placeholder={isProtobuf ? "shop/v1/money.proto" : "fragments.graphql"}
              />
            </label>
            <button type="submit" class="button primary">
              Add
            </button>
          </form>
        )}
      </Popover>
    </div>
  );
}
