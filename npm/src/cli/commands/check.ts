import type { Command } from "commander";
import { entriesOf } from "../../entries.js";
import type { FitOptions } from "../../options.js";
import { check } from "../../toolset.js";
import { type Report, tableOf } from "../check-table.js";
import { addTargetFlags, type FitFlags, fitOptions } from "../fit-flags.js";
import { seconds } from "../flag-values.js";
import { withText } from "../input.js";
import { failOnErrors, printFindings, printJson, say, tally, UsageError } from "../output.js";
import { addServerFlags, chosenServer, type ServerFlags } from "../server-flags.js";

interface Flags extends FitFlags, ServerFlags {
  timeout: number;
  json?: true;
  tokens?: true;
}

export function addCheck(program: Command): void {
  const command = program
    .command("check")
    .description("report what each target would refuse or mangle in the tools, and what they cost")
    .usage("[options] (<file> | --url <url> | -- <command...>)")
    .argument("[file]", "MCP tools, a catalog, a vendor's declarations or a schema; - for stdin")
    .argument("[command...]", "after --, a stdio server to start and list");
  addTargetFlags(addServerFlags(command))
    .option("--timeout <seconds>", "how long a server may take to answer", seconds, 60)
    .option("--json", "print the findings as JSON")
    .option("--tokens", "print each tool's cost in tokens as JSON, in place of the table")
    .action(run);
}

async function run(file: string | undefined, rest: string[], flags: Flags): Promise<void> {
  if (flags.json && flags.tokens) throw new UsageError("give --json or --tokens, not both");
  const options = await fitOptions(flags);
  const { tools, reports } = await withTools(
    file === undefined ? [] : [file, ...rest],
    flags,
    (tools) => ({
      tools,
      reports: checkEachTarget(tools, options),
    }),
  );
  if (flags.json) {
    printJson(reports.flatMap(({ target, findings }) => findings.map((it) => ({ target, ...it }))));
  } else {
    for (const { target, findings } of reports) {
      printFindings(findings);
      say(`${target}: ${tally(findings)}`);
    }
    const { costsOf } = await import("../costs.js");
    const costs = costsOf(tools, entriesOf(tools, options.limits), options);
    const byTarget = (counts: unknown[]): object =>
      Object.fromEntries(reports.map(({ target }, column) => [target, counts[column]]));
    if (flags.tokens) printJson(costs.map((cost) => ({ ...cost, fitted: byTarget(cost.fitted) })));
    else process.stdout.write(tableOf(costs, reports));
  }
  failOnErrors(reports.flatMap(({ findings }) => findings));
}

/** Hands `read` the text of a file, or the list of a live server. */
async function withTools<T>(
  operands: string[],
  flags: Flags,
  read: (tools: string) => T,
): Promise<T> {
  // The parser does not say which operands came after `--`.
  const dashes = process.argv.indexOf("--");
  const command = dashes === -1 ? [] : process.argv.slice(dashes + 1);
  const [file, ...others] = operands.slice(0, operands.length - command.length);
  const isLive = command.length > 0 || flags.url !== undefined;
  if (isLive && file === undefined) {
    const server = chosenServer(command, flags);
    const { listTools } = await import("../listing.js");
    return read(await listTools(server, flags.timeout));
  }
  if (isLive || file === undefined || others.length > 0 || flags.header !== undefined) {
    throw new UsageError(
      "name one thing to check: a file, a server's --url, or its command after `--`",
    );
  }
  return withText(file, read);
}

function checkEachTarget(tools: string, options: FitOptions): Report[] {
  return [options.target ?? []].flat().map((target) => ({
    findings: check(tools, { ...options, target }),
    target: typeof target === "string" ? target : (target.name ?? "custom"),
  }));
}
