import { useSignal } from "@preact/signals";
import { ChevronsUpDown, Pencil, Plus, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import type { Workspace } from "../state/library";
import { openBlank } from "../state/open";
import { hasFailedToSave } from "../state/storage";
import { deleteWorkspace, kind, library, show, workspace, workspaceId } from "../state/store";
import { KIND_LABELS } from "../state/workspace";
import { NameForm } from "./NameForm";
import { Popover } from "./Popover";
import { Removal } from "./Removal";

/** The name of the workspace on show, and the list of them all. */
export function Workspaces(): JSX.Element {
  return (
    <div class="workspaces">
      <Popover
        button={
          <>
            <span class="unseen">Workspace: </span>
            <span class="workspace-name">{workspace.value.name}</span>
            {hasFailedToSave.value && <span class="badge refused">Not saved</span>}
            <ChevronsUpDown />
          </>
        }
      >
        {(close) => (
          <>
            <p class="remark">
              {hasFailedToSave.value
                ? "The browser's storage is full or turned off, so a reload would lose the work marked here. Delete a workspace to make room."
                : "They stay in this browser until you delete them."}
            </p>
            <ul class="workspace-list" aria-label="Workspaces">
              {library.workspaces.value.toReversed().map((it) => (
                <Item key={it.id} item={it} close={close} />
              ))}
            </ul>
            <button
              type="button"
              class="button new-workspace"
              onClick={() => {
                close();
                openBlank(kind.value);
              }}
            >
              <Plus /> New {KIND_LABELS[kind.value]} workspace
            </button>
          </>
        )}
      </Popover>
    </div>
  );
}

type Task = "rename" | "delete";

function Item({ item, close }: { item: Workspace; close: () => void }): JSX.Element {
  const { id, name, work, isSaved } = item;
  const task = useSignal<Task | undefined>(undefined);
  const tool = (own: Task, label: string, icon: JSX.Element): JSX.Element => (
    <button
      type="button"
      class="button quiet icon"
      aria-label={`${label} ${name}`}
      aria-expanded={task.value === own}
      onClick={() => {
        task.value = task.value === own ? undefined : own;
      }}
    >
      {icon}
    </button>
  );

  return (
    <li>
      <div class="row">
        <button
          type="button"
          class="choose"
          aria-current={id === workspaceId.value}
          onClick={() => {
            close();
            show(id);
          }}
        >
          <strong>{name}</strong>
          {hasFailedToSave.value && !isSaved && (
            <span class="mark refused" role="img" aria-label="not saved" />
          )}
          <span class="tag">{KIND_LABELS[work.kind]}</span>
        </button>
        {tool("rename", "Rename", <Pencil />)}
        {tool("delete", "Delete", <Trash2 />)}
      </div>
      {task.value === "rename" && (
        <NameForm
          label="Name"
          action="Rename"
          initial={name}
          taken={library.workspaces.value.filter((it) => it.id !== id)}
          onSubmit={(next) => {
            task.value = undefined;
            library.change(id, { name: next });
          }}
        />
      )}
      {task.value === "delete" && (
        <Removal
          question="Delete it, with all its files?"
          action="Delete"
          onConfirm={() => {
            close();
            deleteWorkspace(item);
          }}
        />
      )}
    </li>
  );
}
