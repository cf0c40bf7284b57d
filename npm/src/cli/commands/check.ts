import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { check } from "../../toolset.js";
import type { Inspection, Placed, Settings } from "../check/inspect.js";
import type { Format } from "../check/print.js";
import { failOn, VERBOSE_HELP } from "../findings.js";
import { addTargetFlags, type FitFlags, fitOptions } from "../fit-flags.js";
import { seconds } from "../flag-values.js";
import { filesIn, isFolder } from "../folders.js";
import { TOOLS_HELP } from "../input.js";
import { EXIT_USAGE, UsageError } from "../output.js";
import { addServerFlags, chosenServer, type ServerFlags } from "../server-flags.js";

const DATA_FILE = /\.(json[cl]?|ndjson|ya?ml)$/i;

interface Flags extends FitFlags, ServerFlags {
  timeout: number;
  format: Format;
  failOn: "error" | "warning";
  stdinFilename?: string;
  verbose?: true;
  json?: true;
  tokens?: true;
}

export function addCheck(program: Command): void {
  const command = program
    .command("check")
    .description("report what each target would refuse or mangle in the tools, and what they cost")
    .usage("[options] (<files...> | --url <url> | -- <command...>)")
    .argument("[file]", `${TOOLS_HELP}; a folder for its JSON and YAML files`)
    .argument("[more...]", "more files or, after --, a stdio server to start and list");
  addTargetFlags(addServerFlags(command))
    .option("--timeout <seconds>", "how long a server may take to answer", seconds, 60)
    .addOption(
      new Option("--fail-on <grade>", "exit with 1 if a finding is at least this grave")
        .choices(["error", "warning"])
        .default("error"),
    )
    .addOption(
      new Option("--format <format>", "print a table, JSON, SARIF 2.1.0 or GitHub's annotations")
        .choices(["text", "json", "sarif", "github"])
        .default("text")
        .conflicts(["json", "tokens"]),
    )
    .option("--json", "the same as --format json")
    .option("--tokens", "print each tool's cost in tokens as JSON, in place of the table")
    .option("--stdin-filename <path>", "the file that findings in standard input are reported in")
    .option("--verbose", VERBOSE_HELP)
    .action(run);
}

async function run(file: string | undefined, more: string[], flags: Flags): Promise<void> {
  if (flags.json && flags.tokens) throw new UsageError("give --json or --tokens, not both");
  const format = flags.json ? "json" : flags.tokens ? "tokens" : flags.format;
  const options = await fitOptions(flags);
  // A wrong option is told at once, even if no file can be read.
  for (const target of [options.target].flat()) check([], { ...options, target });
  const outcomes = await inspectAll(file === undefined ? [] : [file, ...more], flags, {
    options,
    withCosts: format === "text" || format === "tokens",
  });
  const inspections = outcomes.filter((outcome) => "reports" in outcome);
  const unreadable = outcomes.filter((outcome) => "code" in outcome);
  const { printOutcome } = await import("../check/print.js");
  printOutcome(inspections, unreadable, format, flags.verbose);
  for (const { findings } of inspections.flatMap(({ reports }) => reports)) {
    failOn(flags.failOn, findings);
  }
  if (unreadable.length > 0) process.exitCode = EXIT_USAGE;
}

/** Checks each file by itself, or else the list of a live server. */
async function inspectAll(
  operands: string[],
  flags: Flags,
  settings: Settings,
): Promise<(Inspection | Placed)[]> {
  // The parser does not say which operands came after `--`.
  const dashes = process.argv.indexOf("--");
  const command = dashes === -1 ? [] : process.argv.slice(dashes + 1);
  const paths = operands.slice(0, operands.length - command.length);
  const isLive = command.length > 0 || flags.url !== undefined;
  if (isLive ? paths.length > 0 : paths.length === 0 || flags.header !== undefined) {
    throw new UsageError(
      "name one thing to check: files, a server's --url, or its command after `--`",
    );
  }
  const { inspectFile, inspectServer } = await import("../check/inspect.js");
  if (isLive) {
    const server = chosenServer(command, flags);
    const { listTools } = await import("../listing.js");
    return [await inspectServer(await listTools(server, flags.timeout), settings)];
  }
  const outcomes: (Inspection | Placed)[] = [];
  for (const path of await filesAt(paths)) {
    outcomes.push(await inspectFile(path, path === "-" ? flags.stdinFilename : path, settings));
  }
  return outcomes;
}

/** Each file once, in the order given. */
async function filesAt(paths: string[]): Promise<Iterable<string>> {
  const files = new Map<string, string>();
  for (const path of paths) {
    const inside = path !== "-" && (await isFolder(path)) ? await filesIn(path, DATA_FILE) : [];
    // A folder without such files stays, and is reported as unreadable.
    for (const file of inside.length > 0 ? inside : [path]) {
      if (!files.has(resolve(file))) files.set(resolve(file), file);
    }
  }
  return files.values();
}
