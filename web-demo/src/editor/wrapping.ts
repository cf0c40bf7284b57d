import { type Extension, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin } from "@codemirror/view";

/** Deeper lines would have no room left to wrap in. */
const MAX_HANG = 24;

function hangingLines({ state, viewport }: EditorView): DecorationSet {
  const lines = new RangeSetBuilder<Decoration>();
  for (let position = viewport.from; position <= viewport.to; ) {
    const { from, to, text } = state.doc.lineAt(position);
    const hang = Math.min(text.search(/[^ ]|$/) + 2, MAX_HANG);
    lines.add(from, from, Decoration.line({ attributes: { style: `--hang: ${hang}ch` } }));
    position = to + 1;
  }
  return lines.finish();
}

/** Wraps long lines, and indents the rest of a line under its start. */
export const wrapping: Extension = [
  EditorView.lineWrapping,
  ViewPlugin.define(
    (view) => ({
      lines: hangingLines(view),
      update({ docChanged, viewportChanged }) {
        if (docChanged || viewportChanged) this.lines = hangingLines(view);
      },
    }),
    { decorations: ({ lines }) => lines },
  ),
];
