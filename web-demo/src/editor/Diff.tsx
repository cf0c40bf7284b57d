import { getChunks, getOriginalDoc, MergeView, unifiedMergeView } from "@codemirror/merge";
import type { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { pathOfPointer } from "../engine/json";
import { lineDiff } from "./line-diff";
import { type Range, rangeOfPath, spotlightRange } from "./places";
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
  const stopFollowing = followFirstChange(merge.b, merge.dom);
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
  const view = new EditorView({
    parent,
    doc: fitted,
    extensions: [
      basics("json", "Fitted tool, with the source's lines that it replaces"),
      readOnly,
      unifiedMergeView({ original: source, mergeControls: false, ...BY_LINES }),
    ],
  });
  const stopFollowing = followFirstChange(view, view.scrollDOM);
  return {
    show(pointer) {
      if (pointer !== undefined) stopFollowing();
      if (pointer === undefined) return spotlightRange(view);
      const range = rangeOfPath(getOriginalDoc(view.state), pathOfPointer(pointer));
      spotlightRange(view, inFitted(view.state, range));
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
function followFirstChange(view: EditorView, scroller: HTMLElement): () => void {
  const position = getChunks(view.state)?.chunks[0]?.fromB ?? 0;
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

/** What a range of the source has become. */
function inFitted(state: EditorState, { from, to }: Range): Range {
  const moved = (position: number, isEnd: boolean): number => {
    const chunk = getChunks(state)?.chunks.findLast(({ fromA }) => fromA <= position);
    if (!chunk) return position;
    if (position >= chunk.toA) return position - chunk.toA + chunk.toB;
    return isEnd ? chunk.endB : chunk.fromB;
  };
  const end = state.doc.length;
  return { from: Math.min(moved(from, false), end), to: Math.min(moved(to, true), end) };
}
