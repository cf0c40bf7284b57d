import { MergeView } from "@codemirror/merge";
import { Text } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { pathOfPointer } from "../engine/json";
import { interleave } from "./interleave";
import { lineDiff } from "./line-diff";
import { rangeOfPath, spotlightRange } from "./places";
import { basics, readOnly } from "./setup";

interface Props {
  source: string;
  fitted: string;
  /** One column in place of two. */
  isUnified: boolean;
  /** What to light up, as a JSON Pointer into the source. */
  spotlight?: { pointer?: string };
}

interface View {
  show(pointer: string | undefined): void;
  destroy(): void;
}

const BY_LINES = { diffConfig: { override: lineDiff }, highlightChanges: false };
/** How much is shown above the first change. */
const CONTEXT_PX = 50;

export function Diff({ source, fitted, isUnified, spotlight }: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<View | undefined>(undefined);

  useLayoutEffect(() => {
    view.current = (isUnified ? unified : sideBySide)(
      parent.current as HTMLElement,
      source,
      fitted,
    );
    return () => view.current?.destroy();
  }, [source, fitted, isUnified]);

  useEffect(() => view.current?.show(spotlight?.pointer), [spotlight]);

  return <div class="editor diff" ref={parent} />;
}

function sideBySide(parent: HTMLElement, source: string, fitted: string): View {
  // The view misses a change of height while it waits for a frame. Reconfiguring realigns the sides.
  const realign = EditorView.updateListener.of(({ heightChanged }) => {
    if (heightChanged) merge.reconfigure({});
  });
  const merge: MergeView = new MergeView({
    parent,
    a: { doc: source, extensions: [basics("json", "Source tool"), readOnly, realign] },
    b: { doc: fitted, extensions: [basics("json", "Fitted tool"), readOnly, realign] },
    ...BY_LINES,
  });
  const stopFollowing = followFirstChange(merge.b, merge.dom, merge.chunks[0]?.fromB);
  return {
    show(pointer) {
      if (pointer !== undefined) stopFollowing();
      const { doc } = merge.a.state;
      spotlightRange(
        merge.a,
        pointer === undefined ? undefined : rangeOfPath(doc, pathOfPointer(pointer)),
      );
    },
    destroy() {
      stopFollowing();
      merge.destroy();
    },
  };
}

function unified(parent: HTMLElement, source: string, fitted: string): View {
  const lines = interleave(source, fitted);
  const [original, doc] = [Text.of(source.split("\n")), Text.of(lines.map(({ text }) => text))];
  const marks = lines.flatMap(({ change }, index) =>
    change ? [Decoration.line({ class: `cm-${change}` }).range(doc.line(index + 1).from)] : [],
  );
  const view = new EditorView({
    parent,
    doc,
    extensions: [
      basics("json", "Fitted tool, with the source's lines that it replaces"),
      readOnly,
      EditorView.decorations.of(Decoration.set(marks)),
      EditorView.editorAttributes.of({ class: "cm-unified" }),
    ],
  });
  const ofSource = lines.flatMap(({ change }, index) => (change === "added" ? [] : [index + 1]));
  const moved = (position: number): number =>
    doc.line(ofSource[original.lineAt(position).number - 1] ?? 1).from;
  const stopFollowing = followFirstChange(view, view.scrollDOM, marks[0]?.from);
  return {
    show(pointer) {
      if (pointer === undefined) return spotlightRange(view);
      stopFollowing();
      const { from, to } = rangeOfPath(original, pathOfPointer(pointer));
      spotlightRange(view, { from: moved(from), to: moved(to) });
    },
    destroy() {
      stopFollowing();
      view.destroy();
    },
  };
}

/**
 * Scrolls to the first change. Wrapped lines are measured bit by bit, which moves it, so it is
 * followed until the visitor takes over or the returned function is called.
 */
function followFirstChange(view: EditorView, scroller: HTMLElement, position = 0): () => void {
  const observer = new ResizeObserver(() => {
    const { top } = view.lineBlockAt(position);
    scroller.scrollTop = top > scroller.clientHeight / 3 ? top - CONTEXT_PX : 0;
  });
  observer.observe(view.contentDOM);
  const stop = (): void => observer.disconnect();
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    scroller.addEventListener(type, stop, { passive: true });
  }
  return stop;
}
