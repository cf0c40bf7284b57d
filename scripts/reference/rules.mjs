// The built-in targets, and what each kind of rule demands.

import { readdirSync } from "node:fs";
import { targets } from "toolshape";
import { table } from "../manual.mjs";
import { at, code, prose, read } from "./comments.mjs";

export function targetList() {
  const rows = targets().map(({ name, summary }) => [code(name), summary]);
  return table(["Target", "For"], rows);
}

function sharedRules() {
  const [body] = /enum Rule \{.*?^\}/ms.exec(read("core/src/fit/rules/rule.rs"));
  return Array.from(
    body.matchAll(/((?:^ *\/\/\/.*\n)*) {4}(?!Own\()([A-Z]\w+)/gm),
    ([, comment, name]) => [name.replace(/\B[A-Z]/g, "-$&").toLowerCase(), comment],
  );
}

/** The rules that rewrites declare in their own files. */
function ownRules() {
  const declaration = /((?:^\/\/\/.*\n)*)const \w+: OwnRule =\s+OwnRule \{\s*name: "(.+?)"/gm;
  const files = readdirSync(at("core/src/fit/rewrites")).sort();
  const source = files.map((file) => read(`core/src/fit/rewrites/${file}`)).join("\n");
  return Array.from(source.matchAll(declaration), ([, comment, name]) => [name, comment]);
}

export function rules() {
  const rows = [...sharedRules(), ...ownRules()].map(([kind, comment]) => {
    if (!comment) throw new Error(`the rule ${kind} needs a doc comment`);
    return [code(kind), prose(comment)];
  });
  return table(["Rule", "What it demands"], rows);
}
