// The commands and their flags, as `--help` describes them.

import { program } from "../../npm/dist/cli/program.js";
import { table } from "../manual.mjs";
import { code } from "./comments.mjs";

function readCommand(command) {
  const [name, help] = [command.name(), command.createHelp()];
  const flags = help
    .visibleOptions(command)
    .filter(({ long }) => long !== "--help")
    .map((it) => ({ name, flag: help.optionTerm(it), meaning: help.optionDescription(it) }));
  const usage = `${name} ${command.usage()}`.replace(" [options]", "");
  return { name, usage, summary: command.description(), flags };
}

export function commands() {
  const all = program.commands.map(readCommand);
  const uses = all.flatMap(({ flags }) => flags);
  const alike = [...Map.groupBy(uses, ({ flag, meaning }) => `${flag} ${meaning}`).values()];
  const row = ([{ flag, meaning }]) => [code(flag), meaning];

  const section = ({ name, usage, summary }) => {
    const own = alike.filter((it) => it.length === 1 && it[0].name === name).map(row);
    const sentence = `${summary[0].toUpperCase()}${summary.slice(1)}.`;
    const flags = own.length > 0 ? [table(["Flag", "Meaning"], own)] : [];
    return [`## ${code(usage)}`, sentence, ...flags];
  };
  const shared = alike
    .filter((it) => it.length > 1)
    .map((it) => [...row(it), it.map(({ name }) => name).join(", ")]);
  return [
    ...all.flatMap(section),
    "## Shared flags",
    table(["Flag", "Meaning", "Commands"], shared),
  ].join("\n\n");
}
