// The table that `check` prints: a row for each tool, and a column for each target.

import type { Entry } from "../entries.js";
import type { Finding } from "../types.js";
import { tally } from "./output.js";

export interface Report {
  target: string;
  findings: Finding[];
}

export function tableOf(entries: Entry[], reports: Report[]): string {
  const byTool = new Map(
    entries.filter(({ name }) => name).map(({ name }) => [name, reports.map((): Finding[] => [])]),
  );
  reports.forEach(({ findings }, column) => {
    for (const finding of findings) {
      const row = byTool.get(finding.tool) ?? reports.map((): Finding[] => []);
      row[column]?.push(finding);
      byTool.set(finding.tool, row);
    }
  });
  const head = ["tool", ...reports.map(({ target }) => target)];
  const body = Array.from(byTool, ([name, row]) => [
    name || "(the list)",
    ...row.map((findings) => (findings.length === 0 ? "ok" : tally(findings))),
  ]);
  const rows = [head, ...body].map((row) => row.map(visible));
  const widths = head.map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, Math.min(row[column]?.length ?? 0, 64)), 0),
  );
  const line = (row: string[]): string =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd();
  return `${rows.map(line).join("\n")}\n`;
}

/** A name from a server must not break the table or steer the terminal. */
function visible(cell: string): string {
  return cell.replace(/\p{Cc}/gu, (control) => encodeURIComponent(control));
}
