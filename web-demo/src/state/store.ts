// What the visitor has entered and chosen, and the ways to change it.

import { batch, computed, signal } from "@preact/signals";
import type { Place } from "../engine/types";
import { FIRST_EXAMPLES } from "../examples";
import { notice } from "./notice";
import type { Kind, SourceFile, Workspace } from "./workspace";

export const workspace = signal<Workspace>(FIRST_EXAMPLES.json.workspace);
/** The files of the kinds of source that are not on show. */
export const shelf = signal<Partial<Record<Kind, SourceFile[]>>>({});
/** Counts replacements of the source, after which an earlier result is no use even as a stale one. */
export const edition = signal(0);
export const openFileName = signal("");
/** What the last clicked finding is about: its place in the source, and in the chosen tool. */
export const spotlight = signal<{ place?: Place; pointer?: string } | undefined>();

export const kind = computed(() => workspace.value.kind);
export const files = computed(() => workspace.value.files);
export const encoding = computed(() => workspace.value.encoding);
export const options = computed(() => workspace.value.options);
export const view = computed(() => workspace.value.view);
export const openFile = computed(
  () =>
    files.value.find(({ name }) => name === openFileName.value) ?? (files.value[0] as SourceFile),
);

export function update(change: Partial<Workspace>): void {
  batch(() => {
    workspace.value = { ...workspace.value, ...change };
    spotlight.value = undefined;
  });
}

export function editFile(name: string, text: string): void {
  update({ files: files.value.map((file) => (file.name === name ? { ...file, text } : file)) });
}

/** Sets the arguments typed for a tool and a target. Without text, the example comes back. */
export function editCall(tool: string, target: string, text?: string): void {
  const others = workspace.value.calls.filter((it) => it.tool !== tool || it.target !== target);
  update({ calls: text === undefined ? others : [...others, { tool, target, text }] });
}

/** Lights up a place in the source, and the one in the chosen tool's diff. */
export function reveal(place: Place | undefined, pointer?: string): void {
  batch(() => {
    if (place) openFileName.value = place.file;
    spotlight.value = { place: place && { ...place }, pointer };
  });
}

export function filesOfKind(wanted: Kind): SourceFile[] {
  if (wanted === kind.value) return files.value;
  return shelf.value[wanted] ?? FIRST_EXAMPLES[wanted].workspace.files;
}

export function switchKind(next: Kind): void {
  show({ ...workspace.value, kind: next, files: filesOfKind(next) });
}

/** Puts other work in place of the present one, and offers the way back. */
export function replaceWork(next: Workspace, text: string): void {
  const [workBefore, shelfBefore] = [workspace.value, shelf.value];
  show(next);
  const undo = (): void => {
    show(workBefore);
    shelf.value = shelfBefore;
  };
  notice.value = { text, action: { label: "Undo", run: undo } };
}

function show(next: Workspace): void {
  batch(() => {
    shelf.value = { ...shelf.value, [kind.value]: files.value, [next.kind]: undefined };
    update(next);
    openFileName.value = "";
    edition.value++;
  });
}
