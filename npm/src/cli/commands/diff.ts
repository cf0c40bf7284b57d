import { type Command, Option } from "commander";
import type { Change } from "../../diff.js";
import { entriesOf } from "../../entries.js";
import { stringifyExactly } from "../../long-integer.js";
import type { Limits } from "../../types.js";
import { addLimit } from "../flag-values.js";
import { groupBy } from "../groups.js";
import { naming, withText } from "../input.js";
import { EXIT_FAULT, printJsonText, visible } from "../output.js";

interface Flags {
  failOn: "breaking" | "may-break";
  limit?: Record<string, number>;
  json?: true;
}

const HEADINGS = { breaking: "Breaking", "may-break": "May break", safe: "Safe" };

/** Beyond these, only `--json` shows it all. */
const MAX_EXAMPLE_LENGTH = 400;
const MAX_SAFE_CHANGES = 3;

export function addDiff(program: Command): void {
  program
    .command("diff")
    .description("say which changes to a tool list break existing callers, with an example of each")
    .argument("<old>", "the tools that callers know, in any form that `check` reads; - for stdin")
    .argument("<new>", "the tools that replace them")
    .addOption(
      new Option("--fail-on <severity>", "the mildest change that makes the exit status 1")
        .choices(["breaking", "may-break"])
        .default("breaking"),
    )
    .option("--limit <name=value>", "change a limit, as in depth=64; repeatable", addLimit)
    .option("--json", "print every change as JSON")
    .action(run);
}

async function run(oldFile: string, newFile: string, flags: Flags): Promise<void> {
  const changes = await changesBetween(oldFile, newFile, flags.limit);
  if (flags.json) printJsonText(stringifyExactly(changes));
  else process.stdout.write(`${report(changes).map(visible).join("\n")}\n`);
  if (changes.some(({ severity }) => severity === "breaking" || severity === flags.failOn)) {
    process.exitCode = EXIT_FAULT;
  }
}

async function changesBetween(
  oldFile: string,
  newFile: string,
  limits?: Limits,
): Promise<Change[]> {
  const { diff } = await import("../../diff.js");
  const before = await withText(oldFile, (json) => json);
  const after = await withText(newFile, (json) => json);
  try {
    return diff(before, after, { limits });
  } catch (error) {
    // Reading each by itself tells which file is at fault.
    naming(oldFile, () => entriesOf(before, limits));
    naming(newFile, () => entriesOf(after, limits));
    throw error;
  }
}

function report(changes: Change[]): string[] {
  const counts: string[] = [];
  const sections = Object.entries(HEADINGS).flatMap(([severity, heading]) => {
    const own = changes.filter((change) => change.severity === severity);
    if (own.length === 0) return [];
    counts.push(`${own.length} ${heading.toLowerCase()}`);
    return [heading, ...(severity === "safe" ? summary(own) : own.flatMap(inFull)), ""];
  });
  return [...sections, counts.join(", ") || "no changes"];
}

function inFull(change: Change): string[] {
  const line = `  ${toolOf(change)}: ${wordsOf(change)}`;
  if (!("example" in change)) return [line];
  const json = stringifyExactly(change.example);
  const isLong = json.length > MAX_EXAMPLE_LENGTH;
  const shown = isLong ? `${json.slice(0, MAX_EXAMPLE_LENGTH)}… (--json has all of it)` : json;
  return [line, `    ${change.subject === "output" ? "result" : "call"}: ${shown}`];
}

/** One line for each tool. */
function summary(changes: Change[]): string[] {
  return Array.from(groupBy(changes, toolOf), ([tool, own]) => {
    const words = own.map(wordsOf);
    const more = words.splice(MAX_SAFE_CHANGES).length;
    return `  ${tool}: ${words.join("; ")}${more > 0 ? `; and ${more} more` : ""}`;
  });
}

function toolOf({ server, tool }: Change): string {
  return server === undefined ? tool : `${server}/${tool}`;
}

function wordsOf({ subject, path, message }: Change): string {
  return [subject === "output" && "result", path, message].filter(Boolean).join(" ");
}
