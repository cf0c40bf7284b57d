// The flags that name a live MCP server, for `proxy` and `check`.

import type { Command } from "commander";
import { append } from "./flag-values.js";
import { HEADER_HELP, Remote } from "./network/remote.js";
import { UsageError } from "./output.js";

/** What {@link addServerFlags} parses. */
export interface ServerFlags {
  url?: string;
  header?: string[];
}

/** A program and its arguments. */
export type CommandLine = [string, ...string[]];

export function addServerFlags(command: Command): Command {
  return command
    .option("--url <url>", "a Streamable HTTP server, in place of a command")
    .option("-H, --header <header>", HEADER_HELP, append);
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
