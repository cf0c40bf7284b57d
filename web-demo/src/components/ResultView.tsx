import type { JSX } from "preact";
import { Code } from "../editor/Code";
import type { ResultOutcome, Subject, Trial } from "../engine/types";
import { type Freshness, typedReply } from "../state/results";
import { editReply, encoding, kind } from "../state/store";
import type { Kind } from "../state/workspace";
import { Draft, Outcome, Part } from "./TrialParts";
import { prose } from "./words";

const ADVICE: Record<Kind, string> = {
  json: "Make a server's mistakes: omit the content, or break the schema.",
  openapi: "Write the response's status and body.",
  graphql: "Write the response, with its data and any errors.",
  protobuf: "Write the response message.",
};

interface Props {
  trial: Trial<ResultOutcome>;
  subject: Subject;
  freshness: Freshness;
}

/** What a server's result, or a backend's reply, becomes on its way to the client. */
export function ResultView({ trial, subject: { workspace, tool }, freshness }: Props): JSX.Element {
  const { outcome } = trial;
  const isBinary = kind.value === "protobuf" && encoding.value === "binary";
  return (
    <div class="columns call">
      <Draft
        id={JSON.stringify([workspace, "result", tool])}
        title={kind.value === "json" ? "The server answers" : "The backend answers"}
        label="Reply"
        advice={isBinary ? "Write the response message's bytes in hex." : ADVICE[kind.value]}
        trial={trial}
        typed={typedReply.value}
        onChange={(text) => editReply(tool, text)}
      />
      {outcome.ok ? (
        <Outcome
          title="The client gets"
          ok
          verdict={outcome.isChanged ? "Fitted" : "Unchanged"}
          freshness={freshness}
        >
          <Part title="Tool result">
            <Code text={outcome.text} language="json" />
          </Part>
          {outcome.outputSchema && (
            <Part title="Advertised output schema">
              <Code text={outcome.outputSchema} language="json" />
            </Part>
          )}
        </Outcome>
      ) : (
        <Outcome title="There is no result" ok={false} verdict="Unreadable" freshness={freshness}>
          <p>{prose(outcome.text)}</p>
        </Outcome>
      )}
    </div>
  );
}
