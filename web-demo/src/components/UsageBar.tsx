import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { snippet, type Usage } from "../snippets";
import { row, target } from "../state/results";
import { encoding, kind, options } from "../state/store";
import { Choice } from "./Choice";
import { CopyButton } from "./CopyButton";
import { prose } from "./words";

const HINTS: Record<Usage, string> = {
  adapter: "Import it from `toolshape/mcp`, and wrap the transport of your MCP server or client.",
  proxy: "Put it before the command that starts any MCP server. No code changes.",
  fetch: "Import it from `toolshape/fetch`, and give it to your vendor's SDK as its `fetch`.",
  library: "Advertise its `tools`, and pass each of the model's calls through its `call`.",
};

const OUTPUT_HINT = "Send its `schema`, and pass the model's answer through its `parse`.";
const USUAL = { mcp: "adapter", vendor: "fetch", output: "library" } as const;

const chosen = signal<Usage | undefined>();

/** The line that does in the visitor's project what the page shows. */
export function UsageBar(): JSX.Element {
  const toolKind = row.value?.kind ?? "mcp";
  const usage = chosen.value ?? (kind.value === "json" ? USUAL[toolKind] : "library");
  const line = snippet(usage, {
    kind: kind.value,
    encoding: encoding.value,
    target: target.value,
    toolKind,
    options: options.value,
  });
  return (
    <section class="card usage" aria-labelledby="usage">
      <div class="usage-title">
        <h2 id="usage">Fix it in one line</h2>
        <p>{prose(usage === "library" && toolKind === "output" ? OUTPUT_HINT : HINTS[usage])}</p>
      </div>
      <Choice
        label="How to use it"
        look="segments"
        choices={[
          ["adapter", "Adapter"],
          ["proxy", "Proxy"],
          ["fetch", "Fetch"],
          ["library", "Library"],
        ]}
        value={usage}
        onChange={(next) => {
          chosen.value = next;
        }}
      />
      <code class="line">{line}</code>
      <CopyButton text={line} what="the line" isPrimary />
    </section>
  );
}
