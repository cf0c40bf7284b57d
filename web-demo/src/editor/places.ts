// Finds a place in an editor's text, and lights it up.

import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import type { JsonPath, Place } from "../engine/types";

export interface Range {
  from: number;
  to: number;
}

const MAX_LIT_LINES = 200;
const litLine = Decoration.line({ class: "cm-spotlight" });
const light = StateEffect.define<Range | undefined>();

export const spotlightField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(lines, { effects, docChanged, newDoc }) {
    const effect = effects.find((it) => it.is(light));
    if (!effect) return docChanged ? Decoration.none : lines;
    if (!effect.value) return Decoration.none;
    const first = newDoc.lineAt(effect.value.from).number;
    const length = Math.min(newDoc.lineAt(effect.value.to).number - first + 1, MAX_LIT_LINES);
    return Decoration.set(
      Array.from({ length }, (_, i) => litLine.range(newDoc.line(first + i).from)),
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Without a range, it puts the light out. */
export function spotlightRange(view: EditorView, range?: Range): void {
  if (!range) {
    if (view.state.field(spotlightField).size > 0) view.dispatch({ effects: light.of(undefined) });
    return;
  }
  const scroll = EditorView.scrollIntoView(range.from, { y: "nearest", yMargin: 96 });
  view.dispatch({ selection: { anchor: range.from }, effects: [light.of(range), scroll] });
}

export function rangeOfPlace(doc: Text, place: Place): Range {
  if ("path" in place) return rangeOfPath(doc, place.path);
  const line = doc.line(Math.max(1, Math.min(place.line, doc.lines)));
  // Columns count characters, and CodeMirror counts UTF-16 units.
  const before = Array.from(line.text.slice(0, place.column * 2))
    .slice(0, place.column - 1)
    .join("");
  const from = line.from + before.length;
  const [token = ""] = /^(?:[$@"]?\w+"?|\S)/u.exec(line.text.slice(before.length)) ?? [];
  return { from, to: from + token.length };
}

/** The member at that path, or the nearest one around it. */
export function rangeOfPath(doc: Text, path: JsonPath): Range {
  let node = treeOf(doc);
  if (!node) return { from: 0, to: 0 };
  for (const step of path) {
    const child = findNodeAtLocation(node, [node.type === "array" ? Number(step) : String(step)]);
    if (!child) break;
    node = child;
  }
  const { offset, length } = node.parent?.type === "property" ? node.parent : node;
  return { from: offset, to: offset + length };
}

const trees = new WeakMap<Text, Node | undefined>();

/** There is none for text that nests too deep to follow. */
function treeOf(doc: Text): Node | undefined {
  try {
    if (!trees.has(doc)) trees.set(doc, parseTree(doc.toString()));
  } catch {
    trees.set(doc, undefined);
  }
  return trees.get(doc);
}
