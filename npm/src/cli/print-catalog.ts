// Prints a catalog, once it is sure that `fit` and `serve` can read it.

import { ToolshapeError } from "../error.js";
import { Handle } from "../handle.js";
import { plainOptions, stringify } from "../json.js";
import type { Catalog, Finding, Limits } from "../types.js";
import { failOn, printFindings, tally } from "./findings.js";
import { DEFAULT_INPUT_BYTES } from "./input.js";
import { count, EXIT_FAULT, layOut, say, UsageError } from "./output.js";

export interface CatalogFlags {
  limit?: Limits;
  verbose?: true;
}

/** `findings` are the catalog's, as they should be shown. `json` is its text. */
export function printCatalog(
  catalog: Catalog,
  findings: Finding[],
  { limit: limits = {}, verbose }: CatalogFlags,
  json = stringify(catalog, "the catalog"),
): void {
  const text = layOut(json, limits.inputBytes);
  const all = [...findings, ...errorsOnReading(text, catalog, limits)];
  process.stdout.write(text);
  printFindings(all, { verbose });
  const bytes = Buffer.byteLength(text);
  if (bytes > DEFAULT_INPUT_BYTES) {
    say(`warning: to read this catalog, give fit and serve --limit inputBytes=${bytes}`);
  }
  say(`${count(catalog.tools.length, "tool")} made: ${tally(all)}`);
  failOn("error", all);
  if (catalog.tools.length === 0) {
    say("error: the catalog has no tool, so there is nothing to fit or serve");
    process.exitCode = EXIT_FAULT;
  }
}

/** Why `fit` would leave out tools of the catalog, even for the target that allows most. */
function errorsOnReading(text: string, catalog: Catalog, limits: Limits): Finding[] {
  const handle = new Handle(text, plainOptions({ target: "mcp", limits }));
  try {
    handle.fit();
  } catch (error) {
    if (!(error instanceof ToolshapeError)) throw error;
    throw new UsageError(
      `the catalog was not written, since fit and serve would refuse it: ${error.message}. ` +
        "Make several smaller catalogs, or give each command the same higher --limit",
    );
  }
  const identify = ({ tool, code, message }: Finding): string => `${tool} ${code} ${message}`;
  const known = new Set(catalog.findings.map(identify));
  return handle.findings().filter((it) => it.grade === "error" && !known.has(identify(it)));
}
