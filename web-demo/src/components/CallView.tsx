import { RotateCcw } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Code } from "../editor/Code";
import { Editor } from "../editor/Editor";
import type { Inspection, Trial } from "../engine/types";
import { trial, typedArguments } from "../state/results";
import { editCall, kind } from "../state/store";
import { count, prose } from "./words";

export function CallView({ source, fitted, target }: Inspection): JSX.Element {
  const tried = trial.value;
  const problems = useMemo(() => (tried?.syntaxError ? [tried.syntaxError] : []), [tried]);
  if (!fitted)
    return (
      <p class="remark">
        This tool was left out, so it cannot be called. The Schema view says why.
      </p>
    );
  if (!tried) return <div class="columns call" />;

  return (
    <div class="columns call">
      <section class="side" aria-label="The model's call">
        <div class="heading">
          <h3>The model calls</h3>
          <code class="name">{fitted.name}</code>
          <span class="spacer" />
          {typedArguments.value !== undefined && (
            <button
              type="button"
              class="button quiet"
              onClick={() => editCall(source.name, target)}
            >
              <RotateCcw /> Reset
            </button>
          )}
        </div>
        <Editor
          key={`${target} ${source.name}`}
          label="Arguments"
          language="json"
          text={typedArguments.value ?? tried.example}
          onChange={(text) => editCall(source.name, target, text)}
          problems={problems}
        />
        <p class="remark">
          Make a model's mistakes: quote a number, misspell a name, leave one out.
        </p>
      </section>
      <Outcome outcome={tried.outcome} />
    </div>
  );
}

function Outcome({ outcome }: Pick<Trial, "outcome">): JSX.Element {
  return (
    <section class="side" aria-label="Outcome">
      <div class="heading" role="status">
        <h3>{outcome.ok ? "Your backend gets" : "The model reads"}</h3>
        <span class={`badge ${outcome.ok ? "fine" : "refused"}`}>
          {outcome.ok ? "Accepted" : "Refused"}
        </span>
        <span class="spacer" />
        <small>
          {outcome.ok
            ? count(outcome.repairs.length, "repair")
            : count(outcome.errors.length, "error")}
        </small>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div class="outcome" tabIndex={0}>
        {outcome.ok ? (
          <>
            {outcome.repairs.length > 0 && (
              <Part title="Repairs">
                {outcome.repairs.map(({ pointer, message }, index) => (
                  <p key={index} class="repair">
                    <code class="pointer">{pointer || "/"}</code> {prose(message)}
                  </p>
                ))}
              </Part>
            )}
            {outcome.headers && (
              <Part title="Headers">
                <Code text={outcome.headers} />
              </Part>
            )}
            <Part title="Restored arguments" note={outcome.name}>
              <Code text={outcome.arguments} language="json" />
            </Part>
            {outcome.request && (
              <Part title="Backend request">
                <Code text={outcome.request} language={kind.value} />
              </Part>
            )}
          </>
        ) : (
          <Part title="Tool result" note="isError: true">
            <Code text={outcome.text} />
            <p class="remark">Nothing reaches your backend.</p>
          </Part>
        )}
      </div>
    </section>
  );
}

function Part({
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
