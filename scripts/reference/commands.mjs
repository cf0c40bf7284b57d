// The commands and their flags, from `--help`.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { table } from "../manual.mjs";
import { at, code } from "./comments.mjs";

const MAIN = fileURLToPath(at("npm/dist/cli/main.js"));

const help = (...command) =>
  execFileSync(process.execPath, [MAIN, ...command, "--help"], { encoding: "utf8" });

/** The terms under a heading of the help, each with its description on one line. */
function entries(text, heading) {
  const [, list] = new RegExp(`^${heading}:\n((?: .*\n)+)`, "m").exec(text);
  const lines = list.replace(/\n {3,}/g, " ").split("\n");
  return lines
    .map((line) => line.trim().split(/ {2,}/))
    .filter(([term]) => term !== "" && !/^(-h, --)?help\b/.test(term));
}

function readCommand([term, summary]) {
  const [name] = term.split(" ");
  const text = help(name);
  const [, usage] = /^Usage: toolshape (.*)/.exec(text);
  const flags = entries(text, "Options").map(([flag, meaning]) => ({ name, flag, meaning }));
  return { name, usage: usage.replace(" [options]", ""), summary, flags };
}

export function commands() {
  const all = entries(help(), "Commands").map(readCommand);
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
