import { isolateHistory } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, Transaction } from "@codemirror/state";
import { EditorView, lineNumbers, placeholder } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Place, Problem } from "../engine/types";
import type { LanguageName } from "./languages";
import { rangeOfPlace, spotlightRange } from "./places";
import { basics, editable, readOnly } from "./setup";

interface Props {
  /** Names the document. Each has a history of its own, which outlasts its time on show. */
  id: string;
  label: string;
  language: LanguageName;
  text: string;
  /** Without it, the text is read-only. */
  onChange?: (text: string) => void;
  hint?: string;
  /** Those with a place are underlined. */
  problems?: Problem[];
  spotlight?: Place;
}

/** Marks a change that the visitor did not make here, and so neither reports nor undoes. */
const fromOutside = Annotation.define<true>();
const views = new Map<string, EditorView>();
const hiddenStates = new Map<string, EditorState>();

/** Replaces the text of a document on show as the visitor would, so that it can be undone. */
export function rewrite(id: string, text: string): void {
  const view = views.get(id);
  view?.dispatch({ changes: difference(view, text), annotations: isolateHistory.of("full") });
}

export function Editor(props: Props): JSX.Element {
  return <Document key={`${props.id} ${props.language}`} {...props} />;
}

function Document({
  id,
  label,
  language,
  text,
  onChange,
  hint,
  problems,
  spotlight,
}: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  const latest = useRef<{ text?: string; onChange: Props["onChange"] }>({ onChange });
  latest.current.onChange = onChange;

  useLayoutEffect(() => {
    const extensions = [
      basics(language, label),
      lineNumbers(),
      onChange ? editable : readOnly,
      hint ? placeholder(hint) : [],
    ];
    const own = new EditorView({
      parent: parent.current ?? undefined,
      state: hiddenStates.get(id) ?? EditorState.create({ doc: text, extensions }),
      dispatchTransactions(transactions) {
        own.update(transactions);
        if (!transactions.some((it) => it.docChanged && !it.annotation(fromOutside))) return;
        latest.current.text = own.state.doc.toString();
        latest.current.onChange?.(latest.current.text);
      },
    });
    view.current = own;
    views.set(id, own);
    return () => {
      if (onChange) hiddenStates.set(id, own.state);
      if (views.get(id) === own) views.delete(id);
      own.destroy();
    };
  }, []);

  useLayoutEffect(() => {
    if (!view.current || text === latest.current.text) return;
    latest.current.text = text;
    view.current.dispatch({
      changes: difference(view.current, text),
      annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
    });
  }, [text]);

  useEffect(() => {
    if (!view.current || !problems) return;
    const { state } = view.current;
    const diagnostics = problems.flatMap(({ place, severity, message }) =>
      place ? [{ ...rangeOfPlace(state.doc, place), severity, message }] : [],
    );
    view.current.dispatch(setDiagnostics(state, diagnostics));
  }, [problems]);

  useEffect(() => {
    if (!view.current) return;
    spotlightRange(view.current, spotlight && rangeOfPlace(view.current.state.doc, spotlight));
  }, [spotlight]);

  return <div class="editor" ref={parent} />;
}

/** The one change that makes `text`. What is around it stays, with its history and the cursor. */
function difference(
  { state }: EditorView,
  text: string,
): { from: number; to: number; insert: string } {
  const old = state.doc.toString();
  const most = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start++;
  while (start + end < most && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}
