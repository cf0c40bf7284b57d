// The workspace on show, and the ways to change it. None of them puts other text in place of the
// visitor's: what comes from outside is added, and an Undo only brings back what was removed.

import { batch, computed, signal } from "@preact/signals";
import type { Place } from "../engine/types";
import { FIRST_EXAMPLES } from "../examples";
import { Library, type Store, type Workspace } from "./library";
import { notice } from "./notice";
import {
  type Choice,
  freeName,
  type Kind,
  MAX_FILES,
  type Options,
  type SourceFile,
  type Start,
  type Work,
} from "./workspace";

export const library = new Library(browserStore());
export const workspaceId = signal("");
export const choice = signal<Choice>(FIRST_EXAMPLES.json.choice);
/** What the last clicked finding is about: its place in the source, and in the chosen tool. */
export const spotlight = signal<{ place?: Place; pointer?: string } | undefined>();

/** Stands in until the saved work has been read. */
const NONE: Workspace = { ...FIRST_EXAMPLES.json, id: "", isSaved: true };

export const workspace = computed(() => find(workspaceId.value) ?? NONE);
export const work = computed(() => workspace.value.work);
export const kind = computed(() => work.value.kind);
export const files = computed(() => work.value.files);
export const encoding = computed(() => work.value.encoding);
export const options = computed(() => work.value.options);
export const view = computed(() => choice.value.view);
export const openFile = computed(
  () =>
    files.value.find(({ name }) => name === choice.value.file) ?? (files.value[0] as SourceFile),
);

library.onCopied = (id, copy) => {
  if (id !== workspaceId.value) return;
  library.visit(copy.id, choice.value);
  show(copy.id);
  notice.value = { text: "Another tab changed this workspace too. Both versions are kept." };
};

/** Saves, and catches up with other tabs. */
export function sync(): void {
  batch(() => {
    library.sync();
    if (find(workspaceId.value)) return;
    showLatest();
    notice.value = { text: "The workspace that was on show was deleted in another tab." };
  });
}

export function show(id: string): void {
  batch(() => {
    workspaceId.value = id;
    choose(library.choiceOf(id));
  });
}

/** Shows the workspace that was used last, of all or of one kind, or else an example. */
export function showLatest(wanted?: Kind): void {
  const all = library.workspaces.value.filter(({ work }) => work.kind === (wanted ?? work.kind));
  show(library.latestOf(all)?.id ?? library.add(FIRST_EXAMPLES[wanted ?? "json"]));
}

export function openWorkspace(start: Start): void {
  show(library.addUnlessPresent(start));
}

export function deleteWorkspace({ id, name, work }: Workspace): void {
  const start = { name, work, choice: library.choiceOf(id) };
  batch(() => {
    library.remove(id);
    if (id === workspaceId.value) showLatest();
  });
  offerUndo(`Deleted ${name}.`, () => show(library.add(start)));
}

export function choose(change: Partial<Choice>): void {
  batch(() => {
    choice.value = { ...choice.value, ...change };
    spotlight.value = undefined;
  });
  library.visit(workspaceId.value, choice.value);
}

export function update(change: Partial<Work>): void {
  batch(() => {
    library.change(workspaceId.value, { work: { ...work.value, ...change } });
    spotlight.value = undefined;
  });
}

export function setOptions(change: Partial<Options>): void {
  update({ options: { ...options.value, ...change } });
}

export function editFile(name: string, change: Partial<SourceFile>): void {
  update({ files: files.value.map((it) => (it.name === name ? { ...it, ...change } : it)) });
}

/** Adds a file to those that there are, under a name that is free. */
export function addFile(file: SourceFile): void {
  const name = freeName(file.name, files.value);
  batch(() => {
    update({ files: [...files.value, { ...file, name }] });
    choose({ file: name });
  });
}

/** Two files of one name would make the workspace unreadable, so it takes a name that is free. */
export function renameFile(old: string, wanted: string): void {
  const name = freeName(
    wanted,
    files.value.filter((it) => it.name !== old),
  );
  batch(() => {
    editFile(old, { name });
    choose({ file: name });
  });
}

export function removeFile(file: SourceFile): void {
  const { id, name, work } = workspace.value;
  update({ files: work.files.filter((it) => it.name !== file.name) });
  offerUndo(`Removed ${file.name}.`, () => {
    const hasRoom = (find(id)?.work.files.length ?? MAX_FILES) < MAX_FILES;
    if (!hasRoom) return openWorkspace({ name, work, choice: choice.value });
    show(id);
    addFile(file);
  });
}

/** Sets the arguments typed for a tool and a target. Without text, the example comes back. */
export function editCall(tool: string, target: string, text?: string): void {
  const others = work.value.calls.filter((it) => it.tool !== tool || it.target !== target);
  update({ calls: text === undefined ? others : [...others, { tool, target, text }] });
}

/** As {@link editCall}, for what the tool's server answers. */
export function editReply(tool: string, text?: string): void {
  const others = work.value.replies.filter((it) => it.tool !== tool);
  update({ replies: text === undefined ? others : [...others, { tool, text }] });
}

/** Lights up a place in the source, and the one in the chosen tool's diff. */
export function reveal(place: Place | undefined, pointer?: string): void {
  batch(() => {
    if (place) choose({ file: place.file });
    spotlight.value = { place: place && { ...place }, pointer };
  });
}

function offerUndo(text: string, run: () => void): void {
  notice.value = { text, action: { label: "Undo", run } };
}

function find(wanted: string): Workspace | undefined {
  return library.workspaces.value.find(({ id }) => id === wanted);
}

/** Where the browser denies storage, this stands for one that is empty and full. */
function browserStore(): Store {
  try {
    if (localStorage) return localStorage;
  } catch {
    // Reading the property is what throws.
  }
  const setItem = (): never => {
    throw new Error("storage is turned off");
  };
  return { length: 0, key: () => null, getItem: () => null, setItem, removeItem() {} };
}
