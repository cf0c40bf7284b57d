// The visitor's workspaces, in a storage that other tabs write to at the same time.
//
// Browsers have no lock on local storage, and a tab may see another's writes late. So no key is
// ever overwritten: a save writes a revision under a new key, and removes the one that it was made
// from. Two tabs that change the same revision leave two, and one becomes a workspace of its own.

import { signal } from "@preact/signals";
import * as v from "valibot";
import { Choice, Files, freeName, KIND_LABELS, type Start, startFrom, Work } from "./workspace";

/** A revision's key goes on with `ID.REVISION`. */
const REVISIONS = "toolshape.workspace.";
const CHOICES = "toolshape.choice.";
/** The first release kept one source of each kind here. */
const FIRST_RELEASE = "toolshape.work.v1";

const Revision = v.object({ name: v.string(), work: Work, parent: v.optional(v.string()) });
const Visit = v.object({ choice: Choice, time: v.number() });
const FirstRelease = v.object({ workspace: v.looseObject({}), shelf: v.record(v.string(), Files) });

export interface Workspace {
  id: string;
  name: string;
  work: Work;
  /** The stored revision that it is or, if it is not saved, that it was made from. */
  key?: string;
  /** The revision before that one. */
  parent?: string;
  isSaved: boolean;
}

type Saved = Workspace & { key: string };
export type Store = Pick<Storage, "length" | "key" | "getItem" | "setItem" | "removeItem">;

export class Library {
  /** Oldest first. */
  readonly workspaces = signal<Workspace[]>([]);
  /** Called when this tab's version of a workspace has become a copy, beside another tab's. */
  onCopied: (id: string, copy: Workspace) => void = () => {};
  readonly #store: Store;
  readonly #newId: () => string;
  /** This tab's own, which another tab's do not replace. */
  readonly #visits = new Map<string, v.InferOutput<typeof Visit>>();

  /** Ids must sort by age. */
  constructor(store: Store, newId = timeOrderedId) {
    this.#store = store;
    this.#newId = newId;
  }

  add({ name, work, choice }: Start): string {
    const [id, others] = [this.#newId(), this.workspaces.peek()];
    this.workspaces.value = [...others, { id, name: freeName(name, others), work, isSaved: false }];
    this.visit(id, choice);
    return id;
  }

  /** The same example, link or file need not be there twice. */
  addUnlessPresent(start: Start): string {
    const text = JSON.stringify(start.work);
    const same = this.workspaces.peek().find(({ work }) => JSON.stringify(work) === text);
    if (!same) return this.add(start);
    this.visit(same.id, start.choice);
    return same.id;
  }

  change(id: string, change: Partial<Pick<Workspace, "name" | "work">>): void {
    this.workspaces.value = this.workspaces
      .peek()
      .map((it) => (it.id === id ? { ...it, ...change, isSaved: false } : it));
  }

  /** A revision that another tab has made meanwhile stays. */
  remove(id: string): void {
    const all = this.workspaces.peek();
    const key = all.find((it) => it.id === id)?.key;
    this.#replace(key);
    this.#replace(CHOICES + id);
    this.workspaces.value = all.filter((it) => it.id !== id);
  }

  /** Saves what has changed here, and takes in what has changed elsewhere. */
  sync(): void {
    const own = this.workspaces.peek().map((it) => (it.isSaved ? it : this.#save(it)));
    const byId = new Map<string, Workspace>();
    for (const revision of this.#latestRevisions(own)) {
      const workspace = byId.has(revision.id) ? this.#setAside(revision) : revision;
      byId.set(workspace.id, workspace);
    }
    for (const workspace of own) if (!workspace.isSaved) byId.set(workspace.id, workspace);
    const all = Array.from(byId.values()).sort((a, b) => (a.id < b.id ? -1 : 1));
    this.workspaces.value = all;
    for (const { id, key } of own) {
      const copy = key && all.find((it) => it.parent === key && it.id === copyId(key));
      if (copy && copy.id !== id) this.onCopied(id, copy);
    }
  }

  /** Notes what is looked at in a workspace, and that it is the latest in use. */
  visit(id: string, choice: Choice): void {
    const times = Array.from(this.#visits.values(), ({ time }) => time + 1);
    const visit = { choice, time: Math.max(Date.now(), ...times) };
    this.#visits.set(id, visit);
    this.#replace(undefined, [[CHOICES + id, visit]]);
  }

  choiceOf(id: string): Choice {
    return this.#visitOf(id)?.choice ?? v.parse(Choice, {});
  }

  latestOf(workspaces: Workspace[]): Workspace | undefined {
    const time = ({ id }: Workspace): number => this.#visitOf(id)?.time ?? 0;
    return workspaces.toSorted((a, b) => time(a) - time(b)).at(-1);
  }

  #visitOf(id: string): v.InferOutput<typeof Visit> | undefined {
    return this.#visits.get(id) ?? this.#read(CHOICES + id, Visit);
  }

  #save(workspace: Workspace, key = `${REVISIONS}${workspace.id}.${this.#newId()}`): Workspace {
    const { name, work, key: parent } = workspace;
    const isSaved = this.#replace(parent, [[key, { name, work, parent }]]);
    return isSaved ? { ...workspace, key, parent, isSaved } : { ...workspace, isSaved };
  }

  /** Any tab may do this, or several at once: they all write the same key. */
  #setAside(revision: Saved): Workspace {
    const id = copyId(revision.key);
    const copy = { ...revision, id, name: `${revision.name} (other version)` };
    return this.#save(copy, `${REVISIONS}${id}.${id}`);
  }

  /** What cannot be read is left in the storage, for whichever release wrote it. */
  #latestRevisions(own: Workspace[]): Saved[] {
    const keys = Array.from({ length: this.#store.length }, (_, i) => this.#store.key(i) ?? "");
    const revisions = keys
      .filter((key) => key.startsWith(REVISIONS))
      .sort()
      .flatMap((key): Saved[] => {
        const known = own.find((it) => it.key === key);
        if (known?.isSaved) return [known as Saved];
        // One that this tab has changed and could not save stands for its revision.
        const read = known ? undefined : this.#read(key, Revision);
        const [id = ""] = key.slice(REVISIONS.length).split(".");
        return read ? [{ ...read, id, key, isSaved: true }] : [];
      });
    const parents = new Set(revisions.map(({ parent }) => parent));
    return revisions.filter(({ key }) => !parents.has(key));
  }

  /** Moves what the first release saved into workspaces. Without room, the original stays. */
  importFirstRelease(): void {
    const saved = this.#read(FIRST_RELEASE, FirstRelease);
    const starts = (saved && attempt(() => firstReleaseStarts(saved))) ?? [];
    const entries = starts.flatMap(({ name, work, choice }, index): [string, object][] => {
      const id = this.#newId();
      return [
        [`${REVISIONS}${id}.${id}`, { name, work }],
        [CHOICES + id, { choice, time: Date.now() - starts.length + index }],
      ];
    });
    if (starts.length === 0 || this.#replace(FIRST_RELEASE, entries)) return;
    for (const start of starts) this.addUnlessPresent(start);
  }

  #read<Schema extends v.GenericSchema>(
    key: string,
    schema: Schema,
  ): v.InferOutput<Schema> | undefined {
    const text = this.#store.getItem(key);
    return text === null ? undefined : attempt(() => v.parse(schema, JSON.parse(text)));
  }

  /** Puts `entries` in the place of the key `old`, or changes nothing and answers false. */
  #replace(old: string | undefined, entries: [key: string, value: object][] = []): boolean {
    const store = this.#store;
    const write = (): boolean | undefined =>
      attempt(() => {
        for (const [key, value] of entries) store.setItem(key, JSON.stringify(value));
        return true;
      });
    if (old === undefined) return write() ?? false;
    // The new come first, so that no other tab sees the workspace go missing.
    const oldText = write() ? undefined : store.getItem(old);
    store.removeItem(old);
    // There was no room for both.
    if (oldText === undefined || write()) return true;
    for (const [key] of entries) store.removeItem(key);
    if (oldText !== null) attempt(() => store.setItem(old, oldText));
    return false;
  }
}

/** The source that was on show comes last. The options and calls were common to all kinds. */
function firstReleaseStarts({ workspace, shelf }: v.InferOutput<typeof FirstRelease>): Start[] {
  const shelved = Object.entries(shelf).map(([kind, files]) => ({ ...workspace, kind, files }));
  return [...shelved, workspace].map((flat) => {
    const start = startFrom(flat, "");
    return { ...start, name: `My ${KIND_LABELS[start.work.kind]}` };
  });
}

/** A revision that is set aside takes its own name as its workspace's id. */
function copyId(key: string): string {
  return key.slice(key.lastIndexOf(".") + 1);
}

let lastTime = 0;

function timeOrderedId(): string {
  lastTime = Math.max(Date.now(), lastTime + 1);
  const [random = 0] = crypto.getRandomValues(new Uint32Array(1));
  return `${lastTime.toString(36).padStart(9, "0")}-${random.toString(36)}`;
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
