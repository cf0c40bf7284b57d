import { signal } from "@preact/signals";
import type { JSX } from "preact";
import type { Grade } from "toolshape";
import { Diff } from "../editor/Diff";
import { pathOfPointer } from "../engine/json";
import type { Inspection, PlacedFinding, Subject, Version } from "../engine/types";
import { costs } from "../state/results";
import { reveal, spotlight } from "../state/store";
import { Paged } from "./Paged";
import { count, prose, VERDICT_LABELS } from "./words";

const GRADES: Record<Grade, string> = {
  exact: "Spelled another way, with the same meaning",
  reversible: "The model writes the value in another form, which toolshape turns back",
  enforced: "The target cannot be told this constraint, so toolshape enforces it on each call",
  warning: "Something is narrowed, dropped or mangled",
  error: "The tool cannot be used",
};

// The same width as in styles/layout.css.
const narrowScreen = matchMedia("(max-width: 700px)");
const isNarrow = signal(narrowScreen.matches);
narrowScreen.addEventListener("change", ({ matches }) => {
  isNarrow.value = matches;
});

export function SchemaView({
  inspection,
  subject,
}: {
  inspection: Inspection;
  subject: Subject;
}): JSX.Element {
  const { source, fitted, faults, changes } = inspection;
  const cost = costs.value?.get(subject.tool);
  return (
    <>
      <div class="columns sides" key={`${subject.tool} ${subject.target}`}>
        <Side
          title="As it is"
          version={source}
          tokens={cost?.source}
          findings={faults}
          ifNone={`It breaks no known rule of ${subject.target}.`}
        />
        <Side
          title="Fitted"
          version={fitted}
          tokens={cost?.fitted}
          findings={changes}
          ifNone="Nothing needed a change of meaning or form."
        />
      </div>
      <Diff
        source={source.text}
        fitted={fitted?.text ?? source.text}
        isUnified={isNarrow.value}
        spotlight={spotlight.value}
      />
    </>
  );
}

interface SideProps {
  title: string;
  version?: Version;
  tokens?: number;
  findings: PlacedFinding[];
  ifNone: string;
}

function Side({ title, version, tokens, findings, ifNone }: SideProps): JSX.Element {
  return (
    <section class="side" aria-label={title}>
      <div class="heading">
        <h3>{title}</h3>
        <VerdictBadge verdict={version?.verdict} />
        <span class="spacer" />
        <small title="The size of the input schema, without white space">
          {[
            count(findings.length, "finding"),
            version && count(version.bytes, "byte"),
            tokens && count(tokens, "token"),
          ]
            .filter(Boolean)
            .join(" · ")}
        </small>
      </div>
      <div class="findings">
        <Paged items={findings} noun="finding">
          {(finding, index) => <FindingEntry key={index} {...finding} />}
        </Paged>
        {findings.length === 0 && <p class="remark">{ifNone}</p>}
      </div>
    </section>
  );
}

function VerdictBadge({ verdict }: { verdict?: Version["verdict"] }): JSX.Element {
  if (!verdict) return <span class="badge refused">Left out</span>;
  if (verdict === "not-strict") return <span class="badge mangled">Not strict</span>;
  return <span class={`badge ${verdict}`}>{VERDICT_LABELS[verdict]}</span>;
}

function FindingEntry({ grade, code, pointer, message, place }: PlacedFinding): JSX.Element {
  return (
    <button
      type="button"
      class="finding"
      title={`${code} at ${pointer}`}
      // On a narrow screen the source is far above, and showing it would scroll the diff away.
      onClick={() => reveal(isNarrow.value ? undefined : place, pointer)}
    >
      <span class={`grade ${grade}`} title={GRADES[grade]}>
        {grade}
      </span>
      <span>
        <code class="pointer">{shortPointer(pointer)}</code> {prose(message)}
      </span>
    </button>
  );
}

/** `/inputSchema/properties/room/properties/name` reads `room.name`. */
function shortPointer(pointer: string): string {
  const short = pointer.replace(/^\/inputSchema\//, "/").replace(/\/properties\/([^/]*)/g, "/$1");
  return pathOfPointer(short).join(".") || "tool";
}
