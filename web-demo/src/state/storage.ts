// Ties the work to the browser: when it is saved, and what the address says.

import { batch, computed, signal } from "@preact/signals";
import { fromFragment, LinkError, toFragment } from "./link";
import { complain, copy, notice } from "./notice";
import { choice, library, openWorkspace, show, showLatest, sync, work, workspaceId } from "./store";
import type { Start } from "./workspace";

const SAVE_DELAY_MS = 300;

/** Whether the last try left some work unsaved. */
export const hasFailedToSave = signal(false);

export async function restoreWork(): Promise<void> {
  library.sync();
  library.importFirstRelease();
  library.sync();
  // A tab's history entry names its workspace, so a reload comes back to it, whatever the address.
  const remembered = library.workspaces.value.find(({ id }) => id === history.state?.workspace);
  const fragment = remembered ? "" : location.hash.slice(1);
  if (remembered) show(remembered.id);
  else if (!(await openLink(fragment))) showLatest();
  save();
  keepSaved();
  keepAddressTrue(hasFailedToSave.value ? fragment : "");
  addEventListener("hashchange", async ({ newURL }) => {
    await openLink(new URL(newURL).hash.slice(1));
    save();
    setFragment("");
  });
}

export async function share(shown: Start): Promise<void> {
  try {
    setFragment(await toFragment(shown));
  } catch (error) {
    if (error instanceof LinkError) return complain(error.message);
    throw error;
  }
  const where = (await copy(location.href)) ? "Link copied." : "The link is in the address bar.";
  notice.value = {
    text: `${where} It holds this source and the view on show. Nothing was uploaded.`,
  };
}

function save(): void {
  batch(() => {
    sync();
    hasFailedToSave.value = library.workspaces.value.some(({ isSaved }) => !isSaved);
  });
}

function keepSaved(): void {
  let isDue = false;
  const saveSoon = (): void => {
    if (isDue) return;
    isDue = true;
    setTimeout(() => {
      save();
      isDue = false;
    }, SAVE_DELAY_MS);
  };
  library.workspaces.subscribe((all) => all.some(({ isSaved }) => !isSaved) && saveSoon());
  addEventListener("storage", saveSoon);
  for (const type of ["pagehide", "pageshow", "blur", "focus"]) addEventListener(type, save);
  document.addEventListener("visibilitychange", save);
  addEventListener("beforeunload", (event) => {
    save();
    if (hasFailedToSave.value) event.preventDefault();
  });
}

/** A link stays in the address only for as long as it says what is on show. */
function keepAddressTrue(fragment: string): void {
  const shown = computed(() => [workspaceId.value, work.value, choice.value]);
  shown.subscribe(() => {
    if (location.hash || history.state?.workspace !== workspaceId.value) setFragment("");
  });
  setFragment(fragment);
}

async function openLink(fragment: string): Promise<boolean> {
  if (!fragment) return false;
  try {
    openWorkspace(await fromFragment(fragment));
    notice.value = { text: "Opened the link in a workspace of its own." };
    return true;
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    complain(`${error.message} Your own work is unchanged.`);
    return false;
  }
}

function setFragment(fragment: string): void {
  const address = location.pathname + location.search + (fragment && `#${fragment}`);
  history.replaceState({ workspace: workspaceId.peek() }, "", address);
}
