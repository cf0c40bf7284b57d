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

const kindOf = ({ rule }) => (typeof rule === "string" ? rule : Object.keys(rule)[0]);

/** The targets that have a kind of rule or, if they are fewer, those that lack it. */
function holders(profiles, kind) {
  const has = ({ rules }) => rules.some((rule) => kindOf(rule) === kind);
  const names = (test) => profiles.filter(test).map(({ name }) => name);
  const [having, lacking] = [names(has), names((it) => !has(it))];
  if (having.length <= lacking.length) return having.join(", ") || "None";
  return lacking.length === 0 ? "All" : `All but ${lacking.join(", ")}`;
}

export function rules() {
  const profiles = targets();
  const rows = [...sharedRules(), ...ownRules()].map(([kind, comment]) => {
    if (!comment) throw new Error(`the rule ${kind} needs a doc comment`);
    return [code(kind), prose(comment), holders(profiles, kind)];
  });
  return table(["Rule", "Setting, and what it demands", "Targets"], rows);
}
