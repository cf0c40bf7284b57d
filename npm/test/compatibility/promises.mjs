// Everything that users may rely on, one promise a line, by the name of its baseline file.

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fit, targets } from "toolshape";
import { program } from "../../dist/cli/program.js";

const checkout = resolve(import.meta.dirname, "../../..");

export const PROMISES = { entries, command, findings };

export const baselineFile = (name) => join(import.meta.dirname, "baseline", `${name}.txt`);

function entries() {
  const { exports } = createRequire(import.meta.url)("toolshape/package.json");
  return [
    ...Object.keys(exports).map((path) => `toolshape${path.slice(1)} is an entry`),
    ...targets().map(({ name }) => `${name} is a target`),
  ];
}

function command() {
  return commandPromises(program);
}

export function commandPromises(command, path = command.name()) {
  const { registeredArguments: operands, options, commands } = command;
  const mandatory = options.filter((option) => option.mandatory).map(({ long }) => long);
  const least = operands.filter(({ required }) => required).length;
  const flags = options.flatMap((option) => {
    const value = option.required ? " VALUE" : option.optional ? " [VALUE]" : "";
    const values = [value, ...(option.argChoices ?? []).map((choice) => ` ${choice}`)];
    const names = [option.short, option.long].filter(Boolean);
    return names.flatMap((name) => values.map((each) => `${path} ${name}${each}`));
  });
  return [
    `${path} requires only [${[`${least} arguments`, ...mandatory].join(", ")}]`,
    ...operands.map(({ variadic }, at) => `${path} argument ${at + 1}${variadic ? "..." : ""}`),
    ...flags,
    ...commands.flatMap((each) => commandPromises(each, `${path} ${each.name()}`)),
  ];
}

function findings() {
  const sources = readdirSync(join(checkout, "core/src"), { recursive: true })
    .filter((file) => file.endsWith(".rs"))
    .map((file) => readFileSync(join(checkout, "core/src", file), "utf8"));
  const declared = sources.join("").matchAll(/Code::new\(\s*"([^"]+)"/g);
  return [...Array.from(declared, ([, code]) => code), ...ruleNames()];
}

/** `check` reports a broken rule under the rule's name. The error for an unknown rule lists them. */
function ruleNames() {
  try {
    fit([], { target: { version: 1, name: "probe", rules: [{ rule: "?" }] } });
  } catch ({ message }) {
    return Array.from(message.split("one of")[1].matchAll(/`([^`]+)`/g), ([, name]) => name);
  }
}
