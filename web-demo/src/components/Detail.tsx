import { ArrowRight } from "lucide-preact";
import type { JSX } from "preact";
import type { Inspection } from "../engine/types";
import { targets } from "../state/results";
import { update, view } from "../state/store";
import { CallView } from "./CallView";
import { Choice } from "./Choice";
import { ExportView } from "./ExportView";
import { OptionsMenu } from "./OptionsMenu";
import { SchemaView } from "./SchemaView";

/** The chosen tool under the chosen target. */
export function Detail({ inspection }: { inspection: Inspection }): JSX.Element {
  return (
    <section class="card detail" aria-label="The chosen tool">
      <div class="bar">
        <div class="subject">
          <h2 title={inspection.source.name}>{inspection.source.name}</h2>
          <ArrowRight />
          <select
            aria-label="Target"
            value={inspection.target}
            onChange={({ currentTarget }) => update({ target: currentTarget.value })}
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
            ["call", "Try a call"],
            ["export", "Export"],
          ]}
          value={view.value}
          onChange={(chosen) => update({ view: chosen })}
        />
        <OptionsMenu />
      </div>
      {view.value === "schema" && <SchemaView {...inspection} />}
      {view.value === "call" && <CallView {...inspection} />}
      {view.value === "export" && <ExportView />}
    </section>
  );
}
