// Keeps work across reloads, and opens and makes share links.

import * as v from "valibot";
import { fromFragment, LinkError, toFragment } from "./link";
import { complain, copy, notice } from "./notice";
import { replaceWork, shelf, workspace } from "./store";
import { Files, KINDS, Workspace } from "./workspace";

const KEY = "toolshape.work.v1";
const SAVE_DELAY_MS = 400;
const Saved = v.object({ workspace: Workspace, shelf: v.record(v.picklist(KINDS), Files) });

/** The work that needs no saving: it was saved, or it is what the address holds. */
let kept: Workspace;
/** The source that a link opened. Looking around in it must not replace saved work. */
let linked: Workspace["files"] | undefined;
let timer: number | undefined;
let hasFailedToSave = false;

export async function restoreWork(): Promise<void> {
  load();
  kept = workspace.value;
  workspace.subscribe((current) => {
    if (current.files === linked) kept = current;
    if (current === kept) return;
    clearTimeout(timer);
    timer = setTimeout(save, SAVE_DELAY_MS);
    // The link no longer says what is on show, and a reload must not go back to it.
    if (location.hash) setFragment("");
  });
  addEventListener("pagehide", save);
  addEventListener("hashchange", openLink);
  await openLink();
}

export async function share(): Promise<void> {
  try {
    setFragment(await toFragment(workspace.value));
  } catch (error) {
    if (error instanceof LinkError) return complain(error.message);
    throw error;
  }
  const isCopied = await copy(location.href);
  const where = isCopied ? "Link copied." : "The link is in the address bar.";
  notice.value = { text: `${where} It holds your source, and nothing was uploaded.` };
}

function load(): void {
  try {
    const saved = v.parse(Saved, JSON.parse(localStorage.getItem(KEY) ?? ""));
    workspace.value = saved.workspace;
    shelf.value = saved.shelf;
  } catch {
    // Nothing usable is saved, so the example stays.
  }
}

function save(): void {
  if (workspace.value === kept) return;
  kept = workspace.value;
  try {
    localStorage.setItem(KEY, JSON.stringify({ workspace: kept, shelf: shelf.value }));
    hasFailedToSave = false;
  } catch {
    if (!hasFailedToSave) {
      complain("This work will not survive a reload: the browser's storage is full or turned off.");
    }
    hasFailedToSave = true;
  }
}

/** Saved work is replaced only when the visitor changes the source that the link opened. */
async function openLink(): Promise<void> {
  const fragment = location.hash.slice(1);
  if (!fragment) return;
  try {
    const shared = await fromFragment(fragment);
    save();
    replaceWork(shared, "Opened a shared link.");
    kept = workspace.value;
    linked = kept.files;
    setFragment(fragment);
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    setFragment("");
    complain(`${error.message} Your own work is unchanged.`);
  }
}

function setFragment(fragment: string): void {
  history.replaceState(
    null,
    "",
    location.pathname + location.search + (fragment && `#${fragment}`),
  );
}
