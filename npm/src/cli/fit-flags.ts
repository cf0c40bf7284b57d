// The flags that stand for the options of `fit`.

import type { Command } from "commander";
import type { FitOptions, Nullable, Profile, TargetName } from "../options.js";
import { check } from "../toolset.js";
import { addLimit, wholeNumber } from "./flag-values.js";
import { readJson } from "./input.js";
import { UsageError } from "./output.js";

/** What {@link addCallFlags} parses. Some commands have only a part. */
export interface FitFlags {
  target?: string[];
  nullable?: Nullable;
  repair?: boolean;
  validate?: boolean;
  applyDefaults?: true;
  assertFormats?: true;
  numberHeaders?: true;
  namePrefix?: string | number;
  maxBytes?: number;
  limit?: Record<string, number>;
}

export const SEARCH_HELP = "list only find_tools, describe_tool and call_tool, for a large catalog";

/** The flags that say what the tools must keep to. */
export function addTargetFlags(command: Command): Command {
  return command
    .option(
      "-t, --target <target>",
      "a target's name or a profile file; repeat, or join with commas, for several (default: portable)",
      (targets: string, earlier: string[] = []) => [...earlier, ...splitTargets(targets)],
    )
    .option(
      "--name-prefix <prefix>",
      "what the host puts before names, or its length",
      prefixOrLength,
    )
    .option("--max-bytes <bytes>", "the most that one advertised schema should take", wholeNumber)
    .option("--limit <name=value>", "change a limit, as in depth=64; repeatable", addLimit);
}

/** Those, and how the tools are rewritten. */
export function addFitFlags(command: Command): Command {
  return addTargetFlags(command)
    .option("--nullable <spelling>", "any-of, type-array, keyword or omit (default: the target's)")
    .option("--number-headers", "advertise `x-mcp-header` on numbers, which MCP forbids");
}

/** Those, and how calls are treated. */
export function addCallFlags(command: Command): Command {
  return addFitFlags(command)
    .option("--no-repair", "refuse a call that needs mending")
    .option("--no-validate", "only restore calls, and leave it to the server to judge them")
    .option("--apply-defaults", "fill declared defaults into calls")
    .option("--assert-formats", "refuse a call that breaks a `format`");
}

/** The options for `fit`, where several targets mean what all of them accept. */
export async function fitOptions(flags: FitFlags): Promise<FitOptions> {
  const targets = await readTargets(flags);
  return {
    target: targets.length === 1 ? targets[0] : targets,
    nullable: flags.nullable,
    repair: flags.repair,
    validate: flags.validate,
    applyDefaults: flags.applyDefaults,
    assertFormats: flags.assertFormats,
    numberHeaders: flags.numberHeaders,
    namePrefix: flags.namePrefix,
    maxBytes: flags.maxBytes,
    limits: flags.limit,
  };
}

function readTargets({ target = ["portable"] }: FitFlags): Promise<(TargetName | Profile)[]> {
  // The core refuses a name that it does not know.
  return Promise.all(target.map((it) => (isPath(it) ? readProfile(it) : (it as TargetName))));
}

/** Tries the profile on its own, so that an error can name its file. */
async function readProfile(path: string): Promise<Profile> {
  const profile = (await readJson(path)) as Profile;
  try {
    check([], { target: profile });
  } catch (error) {
    throw new UsageError(`${path}: ${(error as Error).message}`);
  }
  return profile;
}

function isPath(target: string): boolean {
  return /[/\\]|\.(jsonc?|ya?ml)$/i.test(target);
}

function splitTargets(targets: string): string[] {
  return targets.split(",").map((target) => target.trim());
}

function prefixOrLength(given: string): string | number {
  return /^\d+$/.test(given) ? Number(given) : given;
}
