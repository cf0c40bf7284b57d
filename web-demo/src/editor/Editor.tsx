import { setDiagnostics } from "@codemirror/lint";
import { EditorView, lineNumbers, placeholder } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Place, Problem } from "../engine/types";
import type { LanguageName } from "./languages";
import { rangeOfPlace, spotlightRange } from "./places";
import { basics, editable, readOnly } from "./setup";

interface Props {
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

/** Give it a new `key` for another document. */
export function Editor({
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
  const latest = useRef({ text, onChange, isReplacing: false });
  latest.current.onChange = onChange;

  useLayoutEffect(() => {
    const report = EditorView.updateListener.of(({ docChanged, state }) => {
      if (!docChanged || latest.current.isReplacing) return;
      latest.current.text = state.doc.toString();
      latest.current.onChange?.(latest.current.text);
    });
    view.current = new EditorView({
      parent: parent.current ?? undefined,
      doc: latest.current.text,
      extensions: [
        basics(language, label),
        lineNumbers(),
        latest.current.onChange ? [editable, report] : readOnly,
        hint ? placeholder(hint) : [],
      ],
    });
    return () => view.current?.destroy();
  }, [label, language, hint]);

  useLayoutEffect(() => {
    if (!view.current || text === latest.current.text) return;
    Object.assign(latest.current, { text, isReplacing: true });
    view.current.dispatch({
      changes: { from: 0, to: view.current.state.doc.length, insert: text },
    });
    latest.current.isReplacing = false;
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
