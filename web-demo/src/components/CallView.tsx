import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { Code } from "../editor/Code";
import { pathOfPointer } from "../engine/json";
import type { CallOutcome, Place, Subject, Trial } from "../engine/types";
import { type Freshness, typedCall } from "../state/results";
import { editCall, kind } from "../state/store";
import { Draft, Outcome, Part } from "./TrialParts";
import { count, prose } from "./words";

interface Props {
  trial: Trial<CallOutcome>;
  subject: Subject;
  /** The model writes an answer, and not a call. */
  isOutput: boolean;
  freshness: Freshness;
}

export function CallView({ trial, subject, isOutput, freshness }: Props): JSX.Element {
  const { workspace, tool, target } = subject;
  const { outcome } = trial;
  const lit = useSignal<{ trial: Trial<CallOutcome>; place: Place } | undefined>(undefined);
  const receiver = isOutput ? "Your program gets" : "Your backend gets";

  function light(pointer: string): void {
    lit.value = {
      trial,
      place: trial.syntaxError?.place ?? { file: "", path: pathOfPointer(pointer) },
    };
  }

  return (
    <div class="columns call">
      <Draft
        id={JSON.stringify([workspace, "call", tool, target])}
        title={isOutput ? "The model answers" : "The model calls"}
        name={isOutput ? undefined : outcome.advertisedName}
        label={isOutput ? "Answer" : "Arguments"}
        advice="Make a model's mistakes: quote a number, or misspell a name."
        trial={trial}
        typed={typedCall.value}
        onChange={(text) => editCall(tool, target, text)}
        spotlight={lit.value?.trial === trial ? lit.value.place : undefined}
      />
      {outcome.ok ? (
        <Outcome
          title={receiver}
          ok
          verdict="Accepted"
          note={count(outcome.repairs.length, "repair")}
          freshness={freshness}
        >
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
          <Part title={isOutput ? "Restored value" : "Restored arguments"} note={outcome.name}>
            <Code text={outcome.value} language="json" />
          </Part>
          {outcome.request && (
            <Part title="Backend request">
              <Code
                text={outcome.request}
                language={kind.value === "openapi" ? undefined : kind.value}
              />
            </Part>
          )}
        </Outcome>
      ) : (
        <Outcome
          title="The model reads"
          ok={false}
          verdict="Refused"
          note={count(outcome.errors.length, "error")}
          freshness={freshness}
        >
          <Part title={isOutput ? "Feedback" : "Tool result"} note="isError: true">
            <Code text={outcome.text} />
            <p class="remark places">
              Nothing reaches your {isOutput ? "program" : "backend"}. Go to
              {outcome.errors.map(({ path, pointer }, index) => (
                <button key={index} type="button" onClick={() => light(pointer)}>
                  <code class="pointer">{path}</code>
                </button>
              ))}
            </p>
          </Part>
        </Outcome>
      )}
    </div>
  );
}
