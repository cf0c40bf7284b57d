// The commands and their flags, as `--help` describes them.

import { program } from "../../npm/dist/cli/program.js";
import { table } from "../manual.mjs";
import { code } from "./comments.mjs";

/** These are named after an option, but take a file where it takes a value, or no value at all. */
const UNLIKE_THEIR_OPTIONS = ["--target", "--schema", "--scalars", "--search"];

function readCommand(command) {
  const [name, help] = [command.name(), command.createHelp()];
  const flags = help
    .visibleOptions(command)
    .filter(({ long }) => long !== "--help")
    .map((it) => ({
      command: name,
      long: it.long,
      option: it.attributeName(),
      term: help.optionTerm(it),
      meaning: help.optionDescription(it),
    }));
  const usage = `${name} ${command.usage()}`.replace(" [options]", "");
  return { name, usage, summary: command.description(), flags };
}

/** Each flag once, with the commands in which it means the same. */
function distinct(uses) {
  const alike = Map.groupBy(uses, ({ term, meaning }) => `${term} ${meaning}`);
  return Array.from(alike.values(), (it) => ({ ...it[0], takers: it.map((use) => use.command) }));
}

/** A flag that only sets one of `options` is named, and left to that option's row to explain. */
export function commands(options) {
  const all = program.commands.map(readCommand);
  const kindOf = ({ long, option, takers }) => {
    if (options.includes(code(option)) && !UNLIKE_THEIR_OPTIONS.includes(long)) return "setters";
    return takers.length > 1 ? "shared" : "own";
  };
  const { own, shared, setters } = Object.groupBy(distinct(all.flatMap((it) => it.flags)), kindOf);
  const row = ({ term, meaning }) => [code(term), meaning];
  const takenBy = ({ takers }) => takers.join(", ");

  const section = ({ name, usage, summary }) => {
    const rows = own.filter(({ command }) => command === name).map(row);
    const sentence = `${summary[0].toUpperCase()}${summary.slice(1)}.`;
    const flags = rows.length > 0 ? [table(["Flag", "Meaning"], rows)] : [];
    return [`## ${code(usage)}`, sentence, ...flags];
  };
  const named = ([takers, flags]) => [takers, flags.map(({ long }) => code(long)).join(", ")];
  return [
    ...all.flatMap(section),
    "## Shared flags",
    table(
      ["Flag", "Meaning", "Commands"],
      shared.map((it) => [...row(it), takenBy(it)]),
    ),
    "## Flags that set an option",
    "Each sets the [option](options.md) of the same name: `--max-bytes 5000` is `maxBytes: 5000`, and `--no-repair` is `repair: false`.",
    table(["Commands", "Flags"], Array.from(Map.groupBy(setters, takenBy), named)),
  ].join("\n\n");
}
