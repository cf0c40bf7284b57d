// What the commands that talk to a live server share: its flags, and what they log.

import { getSystemErrorMap } from "node:util";
import { type Command, InvalidArgumentError } from "commander";
import type { Hooks } from "../mcp/options.js";
import { HEADER_HELP, Remote } from "./credentials.js";
import { printFindings, say, UsageError } from "./output.js";
import { add } from "./sources.js";

/** What {@link addServerFlags} parses. */
export interface ServerFlags {
  url?: string;
  header?: string[];
}

/** A program and its arguments. */
export type CommandLine = [string, ...string[]];

/** Longer than this, a timer fires at once. */
const MAX_SECONDS = 2_000_000;

export function addServerFlags(command: Command): Command {
  return command
    .option("--url <url>", "a Streamable HTTP server, in place of a command")
    .option("-H, --header <header>", HEADER_HELP, add);
}

/** The one server that the command line names. */
export function chosenServer(
  command: string[],
  { url, header }: ServerFlags,
): CommandLine | Remote {
  const [program, ...args] = command;
  if (url !== undefined && program === undefined) return new Remote("--url", url, header);
  if (url !== undefined || !program) {
    throw new UsageError("name one server: a command after `--`, or --url");
  }
  if (header !== undefined) throw new UsageError("--header needs --url; a command gets none");
  return [program, ...args];
}

export function cannotStart(program: string, error: NodeJS.ErrnoException): UsageError {
  const reason = getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message;
  return new UsageError(`cannot start ${program}: ${reason}`);
}

export function seconds(text: string): number {
  const amount = Number(text);
  if (amount > 0 && amount <= MAX_SECONDS) return amount;
  throw new InvalidArgumentError("Give a number of seconds above zero.");
}

export const VERBOSE_HELP = "log every finding and repair, not only errors, warnings and refusals";

/** Hooks that write to standard error. */
export function logging(isVerbose = false): Required<Hooks> {
  return {
    onFindings: (findings) =>
      printFindings(findings.filter(({ grade }) => isVerbose || /^(error|warning)$/.test(grade))),
    onRepairs: (repairs) => printFindings(isVerbose ? repairs : []),
    onRefusal: ({ tool, errors }) =>
      say(
        `refused ${tool}: ${errors.map(({ path, message }) => `${path}: ${message}`).join("; ")}`,
      ),
  };
}
