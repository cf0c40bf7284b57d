// Finds the keyword that a finding is about, in the user's own file.

import type { Entry } from "../../entries.js";
import type { Finding } from "../../types.js";
import type { Document } from "../documents/document.js";
import { type Node, type Region, regionsIn } from "../documents/tree.js";

/** Takes all the findings of one target, in the order that the core gave them. */
export type Locate = (findings: Finding[]) => Region[];

const SCHEMA = /^\/inputSchema(?=\/|$)/;

export async function locator(document: Document, entries: Entry[]): Promise<Locate> {
  const root = await document.tree();
  const regionOf = regionsIn(document.text);
  return (findings) => {
    const entryOf = entryFinder(entries);
    return findings.map((finding) => {
      const node = root && nearest(root, pathOf(finding, entryOf(finding), root));
      return regionOf(node ?? { start: 0, end: 0 });
    });
  };
}

/**
 * A finding has only its tool's name, which an entry may lack or share. But an entry that is left
 * out has just one finding, and those come in order.
 */
function entryFinder(entries: Entry[]): (finding: Finding) => Entry | undefined {
  const [checked, leftOut] = [new Map<string, Entry>(), new Map<string, Entry[]>()];
  for (const entry of entries) {
    const code = entry.fault?.code ?? (checked.has(entry.name) ? "tool-repeated" : undefined);
    const key = `${code} ${entry.name}`;
    if (code === undefined) checked.set(entry.name, entry);
    else if (leftOut.get(key)?.push(entry) === undefined) leftOut.set(key, [entry]);
  }
  for (const queue of leftOut.values()) queue.reverse();
  // Gemini's targets check a function that has no schema, though its entry has a fault.
  return ({ code, tool }) =>
    leftOut.get(`${code} ${tool}`)?.pop() ??
    checked.get(tool) ??
    leftOut.get(`tool-invalid ${tool}`)?.at(-1);
}

function pathOf({ code, pointer }: Finding, entry: Entry | undefined, root: Node): string[] {
  if (entry === undefined) {
    const body = root.members?.has("result") ? ["result"] : [];
    return code === "list-incomplete" ? [...body, "nextCursor"] : [];
  }
  const steps = (entry.pointer + pointer.replace(SCHEMA, () => entry.schemaPointer))
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return entry.server === undefined ? steps : ["servers", entry.server, ...steps];
}

/** The node at `path` or, where something is missing, the one that lacks it. */
function nearest(root: Node, path: string[]): Node {
  let node = root;
  for (const step of path) {
    const { items, members } = node;
    const next = items?.[Number(step)] ?? members?.get(step) ?? members?.get(inGeminis(step));
    if (next === undefined) break;
    node = next;
  }
  return node;
}

/** Gemini's schemas may have `any_of` for `anyOf`, and `defs` for `$defs`. */
function inGeminis(keyword: string): string {
  return keyword.replace(/^\$/, "").replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
