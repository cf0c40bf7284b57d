// What the views share in which the visitor edits a text and sees what becomes of it.

import { RotateCcw } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Editor, rewrite } from "../editor/Editor";
import type { Place, Trial } from "../engine/types";
import type { Freshness } from "../state/results";

interface DraftProps {
  /** The editor's document. */
  id: string;
  title: string;
  name?: string;
  label: string;
  advice: string;
  trial: Trial<unknown>;
  typed: string | undefined;
  /** Without text, the example comes back. */
  onChange: (text?: string) => void;
  spotlight?: Place;
}

export function Draft({
  id,
  title,
  name,
  label,
  advice,
  trial,
  typed,
  onChange,
  spotlight,
}: DraftProps): JSX.Element {
  const problems = useMemo(() => (trial.syntaxError ? [trial.syntaxError] : []), [trial]);

  function reset(): void {
    // Through the editor, whose Undo then brings the visitor's text back.
    rewrite(id, trial.example);
    onChange();
  }

  return (
    <section class="side" aria-label={title}>
      <div class="heading">
        <h3>{title}</h3>
        {name && <code class="name">{name}</code>}
        <span class="spacer" />
        {typed !== undefined && (
          <button type="button" class="button quiet" onClick={reset}>
            <RotateCcw /> Reset
          </button>
        )}
      </div>
      <Editor
        id={id}
        label={label}
        language="json"
        text={typed ?? trial.example}
        onChange={onChange}
        problems={problems}
        spotlight={spotlight}
      />
      <p class="remark">{advice}</p>
    </section>
  );
}

interface OutcomeProps {
  title: string;
  ok: boolean;
  verdict: string;
  note?: string;
  freshness: Freshness;
  children: ComponentChildren;
}

/** A verdict is given only on the present input. */
export function Outcome({
  title,
  ok,
  verdict,
  note,
  freshness,
  children,
}: OutcomeProps): JSX.Element {
  return (
    <section class="side answer" aria-label="Outcome">
      <div class="heading" role="status">
        <h3>{title}</h3>
        {freshness === "current" && (
          <>
            <span class={`badge ${ok ? "fine" : "refused"}`}>{verdict}</span>
            <span class="spacer" />
            <small>{note}</small>
          </>
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div class="outcome" tabIndex={0}>
        {children}
      </div>
    </section>
  );
}

export function Part({
  title,
  note,
  children,
}: {
  title: string;
  note?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class="part" aria-label={title}>
      <h4>
        {title} {note && <code>{note}</code>}
      </h4>
      {children}
    </section>
  );
}
