// What `check` prints: one format on standard output, and findings for people on standard error.

import { printCauses, printHint, tally } from "../findings.js";
import { count, printJson, say, visible } from "../output.js";
import { alertsOf } from "./alerts.js";
import { annotationsOf } from "./annotations.js";
import type { Inspection, Placed, Report } from "./inspect.js";
import { sarifOf } from "./sarif.js";
import { tableOf } from "./table.js";

export type Format = "text" | "json" | "tokens" | "sarif" | "github";

export function printOutcome(
  inspections: Inspection[],
  unreadable: Placed[],
  format: Format,
  verbose = false,
): void {
  const reports = (inspections[0]?.reports ?? []).map(({ target }, column) => ({
    target,
    findings: inspections.flatMap(({ reports }) => reports[column]?.findings ?? []),
  }));
  const isOfSeveral = inspections.length + unreadable.length > 1;
  if (format !== "json") {
    printForPeople(reports, isOfSeveral ? ` in ${count(inspections.length, "file")}` : "", verbose);
  }
  if (format === "sarif") {
    printJson(sarifOf(alertsOf(reports, unreadable)));
  } else if (format === "github") {
    process.stdout.write(annotationsOf(alertsOf(reports, unreadable)));
  } else if (format === "text") {
    const tables = inspections.map(({ file = "standard input", costs, reports }) =>
      isOfSeveral ? `\n${visible(file)}\n${tableOf(costs, reports)}` : tableOf(costs, reports),
    );
    process.stdout.write(tables.join(""));
  } else if (inspections.length > 0) {
    printJson(
      format === "json" ? reports.flatMap(findingsAsJson) : inspections.flatMap(costsAsJson),
    );
  }
  // Last, where no table hides them.
  for (const { message } of unreadable) say(visible(`error: ${message}`));
}

function printForPeople(reports: Report[], scope: string, verbose: boolean): void {
  let unlisted = 0;
  for (const { target, findings } of reports) {
    const located = findings.map(({ file = "stdin", region, ...finding }) =>
      // A catalog's own finding has its place in the source.
      region && !finding.location ? { ...finding, location: { file, ...region } } : finding,
    );
    unlisted += printCauses(located, { verbose });
    say(visible(`${target}: ${tally(findings)}${scope}`));
  }
  printHint(unlisted);
}

function findingsAsJson({ target, findings }: Report): object[] {
  return findings.map(({ region, ...finding }) => ({
    target,
    ...finding,
    line: region?.line,
    column: region?.column,
  }));
}

function costsAsJson({ file, costs, reports }: Inspection): object[] {
  return costs.map((cost) => ({
    file,
    ...cost,
    fitted: Object.fromEntries(reports.map(({ target }, column) => [target, cost.fitted[column]])),
  }));
}
