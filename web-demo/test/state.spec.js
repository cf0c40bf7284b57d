// The state's logic, without a browser.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { takeIn } from "../src/state/intake.ts";
import { Library } from "../src/state/library.ts";
import { startFrom } from "../src/state/workspace.ts";
import { marksIn, picker } from "./random.js";

/** One tab's view of local storage. As in a browser, other tabs' writes reach it late. */
class LaggingStore {
  items = new Map();
  incoming = [];
  room = Number.POSITIVE_INFINITY;

  constructor(all = []) {
    this.all = all;
    all.push(this);
  }
  get length() {
    return this.items.size;
  }
  key(index) {
    return [...this.items.keys()][index];
  }
  getItem(key) {
    return this.items.get(key) ?? null;
  }
  setItem(key, text) {
    if ([...this.items.values(), text].join("").length > this.room) throw new Error("full");
    this.#everywhere(key, text);
  }
  removeItem(key) {
    this.#everywhere(key);
  }
  /** All views take the writes in one order, and a tab's own later write hides an earlier one. */
  receive(count = this.incoming.length) {
    for (let left = Math.min(count, this.incoming.length); left > 0; left--) {
      const write = this.incoming.shift();
      if (!this.incoming.some(({ by, key }) => by === this && key === write.key))
        this.#apply(write);
    }
  }
  #everywhere(key, text) {
    const write = { by: this, key, text };
    this.#apply(write);
    for (const store of this.all) store.incoming.push(write);
  }
  #apply({ key, text }) {
    if (text === undefined) this.items.delete(key);
    else this.items.set(key, text);
  }
}

let lastId = 0;
const start = (text) =>
  startFrom({ kind: "json", files: [{ name: "a", role: "tools", text }] }, "a");
const textsOf = (library) => library.workspaces.value.map(({ work }) => work.files[0].text);

function load(store) {
  const library = new Library(store, () => String(++lastId).padStart(9, "0"));
  library.importFirstRelease();
  library.sync();
  return library;
}

function append(library, { id, work }, text) {
  library.change(id, { work: start(`${work.files[0].text} ${text}`).work });
}

test("three tabs that race each other lose nothing, and come to agree", () => {
  let copies = 0;
  for (let seed = 1; seed <= 300; seed++) {
    const pick = picker(seed);
    const stores = [];
    const tabs = [1, 2, 3]
      .map(() => new LaggingStore(stores))
      .map((store) => ({ store, library: load(store) }));
    const owed = new Set();
    for (let step = 0; step < 80; step++) {
      const tab = pick(tabs);
      const { library, store } = tab;
      const [mark, workspace] = [`mark${step}x`, pick(library.workspaces.value)];
      const action = pick([
        "add",
        "type",
        "type",
        "type",
        "sync",
        "sync",
        "receive",
        "receive",
        "reload",
        "delete",
      ]);
      if (action === "sync" || action === "reload") library.sync();
      if (action === "reload") tab.library = load(store);
      if (action === "receive") store.receive(pick([1, 2, 3, 100]));
      if (action === "add") library.add(start(mark));
      if (action === "type" && workspace) append(library, workspace, mark);
      if (action === "add" || (action === "type" && workspace)) owed.add(mark);
      if (action === "delete" && workspace) {
        library.remove(workspace.id);
        for (const deleted of marksIn(workspace.work)) owed.delete(deleted);
      }
    }
    for (let round = 0; round < 4; round++) {
      for (const { library, store } of tabs) {
        store.receive();
        library.sync();
      }
    }
    const [first, ...others] = tabs.map(({ library }) => textsOf(library));
    expect(
      [...owed].filter((mark) => !marksIn(first).includes(mark)),
      `seed ${seed}`,
    ).toEqual([]);
    expect(others, `seed ${seed}`).toEqual([first, first]);
    copies += tabs[0].library.workspaces.value.filter(({ name }) => name.includes("other")).length;
  }
  expect(copies, "the walks had races").toBeGreaterThan(100);
});

test("a tab that sees another's save half done makes no copy", () => {
  const stores = [];
  const [here, there] = [new LaggingStore(stores), new LaggingStore(stores)];
  const [writer, reader] = [load(here), load(there)];
  writer.add(start("one"));
  writer.sync();
  there.receive();
  append(writer, writer.workspaces.value[0], "two");
  writer.sync();
  there.receive(1);
  reader.sync();
  expect(textsOf(reader)).toEqual(["one two"]);
});

test("a full storage keeps the last saved text, and the tab keeps the new", () => {
  const store = new LaggingStore();
  store.room = 2000;
  const library = load(store);
  library.add(start("a".repeat(1200)));
  library.sync();
  append(library, library.workspaces.value[0], "fits only in place of the old");
  library.sync();
  append(library, library.workspaces.value[0], "b".repeat(1000));
  library.sync();
  expect(textsOf(load(store))).toEqual([expect.stringMatching(/the old$/)]);
  expect(library.workspaces.value).toMatchObject([{ isSaved: false }]);

  store.room = 9000;
  library.sync();
  expect(textsOf(load(store))).toEqual([expect.stringMatching(/bbb$/)]);
});

test("what cannot be read or moved stays in the storage", () => {
  const store = new LaggingStore();
  const old = readFileSync(new URL("fixtures/storage-v1.txt", import.meta.url), "utf8");
  store.setItem("toolshape.work.v1", old);
  store.setItem("toolshape.workspace.a.b", "from a later release");
  store.room = old.length + 30;
  expect(load(store).workspaces.value).toHaveLength(3);
  expect(store.getItem("toolshape.work.v1")).toBe(old);
  expect(store.getItem("toolshape.workspace.a.b")).toBe("from a later release");
});

test("protobuf files of one name get the paths that their packages suggest, in any order", () => {
  const main = { name: "main.proto", text: 'import "a/types.proto"; import "b/types.proto";' };
  const [a, b] = ["a", "b"].map((name) => ({ name: "types.proto", text: `package ${name};` }));
  for (const batches of [[[main, b, a]], [[b], [a], [main]], [[main], [b], [a], [a]]]) {
    const { files } = batches.reduce((work, batch) => takeIn(batch, work), undefined);
    expect(Object.fromEntries(files.map(({ name, text }) => [name, text]))).toEqual({
      "main.proto": main.text,
      "a/types.proto": a.text,
      "b/types.proto": b.text,
    });
  }
});

test("a file that shares only its name with one of Google's keeps that name", () => {
  const main = { name: "main.proto", text: 'import "google/protobuf/empty.proto";' };
  const nameOf = (text) => takeIn([main, { name: "empty.proto", text }]).files[1].name;
  expect(nameOf("package shop;")).toBe("empty.proto");
  expect(nameOf("package google.protobuf;")).toBe("google/protobuf/empty.proto");
});

test("JSON is known as scalar mappings by the schema on show", () => {
  const work = takeIn([{ name: "api.graphql", text: "scalar uuid" }]);
  const roleOf = (text) => takeIn([{ name: "mappings.json", text }], work).opened[0].role;
  expect(roleOf('{"uuid": {"type": "string"}}')).toBe("scalars");
  expect(roleOf('{"items": {"type": "string"}}')).toBe("tools");
});
