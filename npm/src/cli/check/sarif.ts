// Alerts as SARIF 2.1.0, with the members that GitHub's code scanning requires.

import { createHash } from "node:crypto";
import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import { say } from "../output.js";
import { version } from "../version.js";
import type { Alert } from "./alerts.js";
import { rulesOf } from "./sarif-rules.js";

/** GitHub refuses a run that has more. */
const MAX_RESULTS = 25_000;

export function sarifOf(all: Alert[]): object {
  const alerts = all.slice(0, MAX_RESULTS);
  if (all.length > MAX_RESULTS) {
    say(`warning: the SARIF has the first ${MAX_RESULTS} of ${all.length} results, GitHub's limit`);
  }
  const rules = rulesOf(alerts);
  const codes = rules.map(({ id }) => id);
  const driver = { name: "toolshape", version, semanticVersion: version, rules };
  const results = alerts.map((alert) => resultOf(alert, codes.indexOf(alert.code)));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, columnKind: "utf16CodeUnits", results }],
  };
}

function resultOf(alert: Alert, ruleIndex: number): object {
  const { code, level, text, file, tool, pointer, targets, region } = alert;
  const { line = 1, column = 1, endColumn = 1 } = region ?? {};
  const physicalLocation = {
    // GitHub refuses a result that has no file.
    artifactLocation: { uri: file === undefined ? (region ? "stdin" : "server") : uriOf(file) },
    region: { startLine: line, startColumn: column, endLine: line, endColumn },
  };
  const identity = JSON.stringify([code, file, tool, pointer || [line, column]]);
  return {
    ruleId: code,
    ruleIndex,
    level,
    message: { text: asPlainText(text) },
    locations: [{ physicalLocation }],
    // GitHub's upload action adds `primaryLocationLineHash`, and warns of one that is not its own.
    partialFingerprints: { "toolshape/v1": createHash("sha256").update(identity).digest("hex") },
    properties: { tool, pointer, targets },
  };
}

function uriOf(file: string): string {
  if (isAbsolute(file)) return pathToFileURL(file).href;
  return file.split("/").map(encodeURIComponent).join("/");
}

/** In a message, `{0}` would be a placeholder and `[words](address)` a link. */
function asPlainText(text: string): string {
  const unlinked = text.includes("](") ? text.replace(/[\\[\]]/g, "\\$&") : text;
  return unlinked.replace(/[{}]/g, "$&$&");
}
