import { ArrowRight } from "lucide-preact";
import type { ComponentChild, JSX } from "preact";
import type { Subject } from "../engine/types";
import type { Asked } from "../state/answer";
import {
  aboutChoice,
  called,
  exported,
  freshnessOf,
  inspected,
  replied,
  row,
  target,
  targets,
} from "../state/results";
import { choose, view } from "../state/store";
import { CallView } from "./CallView";
import { Choice } from "./Choice";
import { ExportView } from "./ExportView";
import { FreshnessBadge } from "./FreshnessBadge";
import { OptionsMenu } from "./OptionsMenu";
import { ResetOptions } from "./Problems";
import { ResultView } from "./ResultView";
import { SchemaView } from "./SchemaView";
import { breakable, prose } from "./words";

const ASKED = { schema: inspected, call: called, result: replied, export: exported };

/** The chosen tool under the chosen target. Its controls stay, whatever becomes of the answer. */
export function Detail(): JSX.Element {
  const freshness = freshnessOf(ASKED[view.value]);
  const isOutput = row.value?.kind === "output";
  return (
    <section
      class={`card detail ${freshness}`}
      aria-label="The chosen tool"
      aria-busy={freshness === "updating"}
    >
      <div class="bar">
        <div class="subject">
          <h2>{breakable(row.value?.name ?? "")}</h2>
          <ArrowRight />
          <select
            aria-label="Target"
            value={target.value}
            onChange={({ currentTarget }) => choose({ target: currentTarget.value })}
          >
            {targets.value.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </div>
        <span class="spacer" />
        <Choice
          label="View"
          look="segments"
          choices={[
            ["schema", "Schema"],
            ["call", isOutput ? "Try an answer" : "Try a call"],
            ["result", "Result"],
            ["export", "Export"],
          ]}
          value={view.value}
          onChange={(chosen) => choose({ view: chosen })}
        />
        <OptionsMenu />
      </div>
      <div class="pane">
        <FreshnessBadge freshness={freshness} />
        {view.value === "schema" &&
          answered(inspected, (inspection, subject) => (
            <SchemaView inspection={inspection} subject={subject} />
          ))}
        {view.value === "call" &&
          answered(called, (trial, subject) => (
            <CallView trial={trial} subject={subject} isOutput={isOutput} freshness={freshness} />
          ))}
        {view.value === "result" &&
          (isOutput ? (
            <p class="remark">
              This is the schema of a model's answer, so no server has a result for it.
            </p>
          ) : (
            answered(replied, (trial, subject) => (
              <ResultView trial={trial} subject={subject} freshness={freshness} />
            ))
          ))}
        {view.value === "export" &&
          answered(exported, (file) => <ExportView file={file} freshness={freshness} />)}
      </div>
    </section>
  );
}

/** The answer or its error. Until one comes, nothing about another tool or target stands in for it. */
function answered<Question extends Subject, Value>(
  asked: Asked<Question, Value>,
  show: (value: NonNullable<Value>, subject: Subject) => ComponentChild,
): ComponentChild {
  const answer = aboutChoice(asked);
  if (!answer) return null;
  if (answer.value) return show(answer.value, answer.question);
  if (answer.error === undefined) {
    return <p class="remark">This tool was left out. The Schema view says why.</p>;
  }
  return (
    <div class="failure" role="alert">
      <span class="badge refused">Cannot be fitted</span>
      <p>{prose(answer.error)}</p>
      {answer.error.includes("under Options") && <ResetOptions />}
    </div>
  );
}
