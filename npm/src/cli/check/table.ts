// The table that `check` prints: for each tool, each target's findings, and then what it costs.

import type { Cost } from "../costs.js";
import { tally } from "../findings.js";
import { groupBy } from "../groups.js";
import { visible } from "../output.js";
import type { Report } from "./inspect.js";

/** Findings name a tool and not its server, so tools of one name share a row. */
export function tableOf(costs: Cost[], reports: Report[]): string {
  const costsOf = groupBy(costs, ({ tool }) => tool);
  const columns = reports.map(({ findings }) => groupBy(findings, ({ tool }) => tool));
  const names = new Set([costsOf, ...columns].flatMap((byTool) => [...byTool.keys()]));
  const targets = reports.map(({ target }) => target);
  const tokens = (costs: Cost[]): string[] => [
    total(costs.map((cost) => cost.tokens)),
    ...targets.map((_, column) => total(costs.map((cost) => cost.fitted[column] ?? null))),
  ];
  const head = ["tool", ...targets, "tokens", ...targets.map((target) => `as ${target}`)];
  const body = Array.from(names, (name) => [
    name || "(the list)",
    ...columns.map((byTool) => byTool.get(name)).map((found) => (found ? tally(found) : "ok")),
    ...tokens(costsOf.get(name) ?? []),
  ]);
  const foot = costs.length > 1 ? [["(all)", ...targets.map(() => ""), ...tokens(costs)]] : [];
  return aligned([head, ...body, ...foot], 1 + targets.length);
}

function total(counts: (number | null)[]): string {
  const known = counts.filter((count) => count !== null);
  return known.length === 0 ? "-" : String(known.reduce((sum, count) => sum + count));
}

/** The columns from `firstNumber` on are set to the right. */
function aligned(cells: string[][], firstNumber: number): string {
  const rows = cells.map((row) => row.map(visible));
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, Math.min(row[column]?.length ?? 0, 64)), 0),
  );
  const pad = (cell: string, column: number): string =>
    cell[column < firstNumber ? "padEnd" : "padStart"](widths[column] ?? 0);
  return rows.map((row) => `${row.map(pad).join("  ")}\n`).join("");
}
