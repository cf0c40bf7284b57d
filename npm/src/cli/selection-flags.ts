// The flags that stand for the options `include` and `exclude` of every source.

import { type Command, InvalidArgumentError } from "commander";
import type { Selection, SelectionOptions } from "../types.js";

const LISTS = new Map<string, keyof Selection>([
  ["tag", "tags"],
  ["name", "names"],
  ["path", "paths"],
  ["method", "methods"],
]);

/** Parses `--include` and `--exclude` into the options of those names. */
export function addSelectionFlags(command: Command): Command {
  return command
    .option(
      "--include <kind=value>",
      "take operations by tag, name, path or method, as in 'name=Get*'; repeatable",
      addEntry,
    )
    .option("--exclude <kind=value>", "leave operations out in the same way; repeatable", addEntry);
}

export type SelectionFlags = SelectionOptions;

function addEntry(setting: string, earlier: Selection = {}): Selection {
  const [, kind = "", value] = /^(\w+?)s?=(.+)$/.exec(setting) ?? [];
  const list = LISTS.get(kind);
  if (list === undefined || value === undefined) {
    throw new InvalidArgumentError("Give tag, name, path or method and a value, as in tag=issues.");
  }
  return { ...earlier, [list]: [...(earlier[list] ?? []), value] };
}
