// Each finding's code. Those that a user may have to act on get the first sentence of their comment.

import { readdirSync } from "node:fs";
import { table } from "../manual.mjs";
import { at, code, firstSentence, members, prose, read } from "./comments.mjs";

const DECLARATION =
  /((?:^ *\/\/\/.*\n)+).*const \w+: Code =\s+Code::new\(\s*"(.+?)",\s*Grade::(\w+)/gm;

function codesIn(file) {
  const source = read(`core/src/${file}`);
  const codes = Array.from(source.matchAll(DECLARATION), ([, comment, name, grade]) => ({
    name,
    group: name.startsWith("repair-") ? "repair" : grade.toLowerCase(),
    meaning: firstSentence(prose(comment)),
  }));
  if (codes.length !== source.split("Code::new(").length - 1) {
    throw new Error(`core/src/${file}: make each Code a constant with a doc comment`);
  }
  return codes;
}

export function findings() {
  const files = readdirSync(at("core/src"), { recursive: true }).filter((it) => it.endsWith(".rs"));
  const codes = files.flatMap(codesIn).sort((a, b) => (a.name < b.name ? -1 : 1));
  const repeated = codes.find(({ name }, index) => name === codes[index + 1]?.name);
  if (repeated) throw new Error(`the code ${repeated.name} is declared twice`);

  const groups = Object.groupBy(codes, ({ group }) => group);
  const explained = (group) =>
    table(
      ["Code", "Meaning"],
      groups[group].map(({ name, meaning }) => [code(name), meaning]),
    );
  const listed = (group) => groups[group].map(({ name }) => code(name)).join(", ");
  const named = ([grade, meaning]) => [grade, meaning, listed(grade.slice(1, -1))];
  const harmless = members("npm/src/types.ts", "type Grade", { except: ["warning", "error"] });
  return [
    ["## Errors", explained("error")],
    ["## Warnings", explained("warning")],
    ["## Repairs", `A call's [repairs](../calls.md#repair) have these codes: ${listed("repair")}.`],
    ["## Changes that need nothing from you"],
    [table(["Grade", "Meaning", "Codes"], harmless.map(named))],
  ]
    .flat()
    .join("\n\n");
}
