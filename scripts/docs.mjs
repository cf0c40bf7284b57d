// Writes the generated parts of the manual: `make docs`. Each stands between two comments that name
// it, and the words around them are edited by hand.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { check, fit, targets } from "toolshape";
import { corpusIsMissing, readServers } from "../npm/test/targets/corpus.mjs";
import { codexStrips } from "../npm/test/targets/rules.mjs";
import { bytesOf } from "../npm/test/targets/walk.mjs";
import { table } from "./manual.mjs";

const at = (path) => new URL(`../${path}`, import.meta.url);
const read = (path) => readFileSync(at(path), "utf8");
const code = (text) => `\`${text}\``;
const number = (value) => value.toLocaleString("en-US");
const sum = (items, count) => items.reduce((total, item) => total + count(item), 0);
const prose = (comment) =>
  comment
    .replace(/^\s*\/\/\/ ?/gm, "")
    .trim()
    .replaceAll("\n", " ");

/** Headings of the page on findings, by the first pattern that a code's file and name match. */
const AREAS = [
  ["Repairs of a call", /^call\/precision| repair-| unsafe-integer/],
  ["GraphQL", /^sources\/graphql\//],
  ["Protobuf", /^sources\/protobuf\//],
  ["Results", /^call\/result\/|^fit\/tool\/output/],
  ["The filter", /^mcp\//],
  ["Fitting", /./],
];

function codesIn(file) {
  const source = read(`core/src/${file}`);
  const declaration =
    /((?:^ *\/\/\/.*\n)+).*const \w+: Code =\s+Code::new\(\s*"(.+?)",\s*Grade::(\w+)/gm;
  const codes = Array.from(source.matchAll(declaration), ([, comment, name, grade]) => ({
    area: AREAS.find(([, pattern]) => pattern.test(`${file} ${name}`))[0],
    cells: [code(name), grade.toLowerCase(), prose(comment)],
  }));
  if (codes.length !== source.split("Code::new(").length - 1) {
    throw new Error(`core/src/${file}: make each Code a constant with a doc comment`);
  }
  return codes;
}

function findingCodes() {
  const files = readdirSync(at("core/src"), { recursive: true }).filter((it) => it.endsWith(".rs"));
  const codes = files.flatMap(codesIn).sort((a, b) => (a.cells[0] < b.cells[0] ? -1 : 1));
  const repeated = codes.find(({ cells }, index) => cells[0] === codes[index + 1]?.cells[0]);
  if (repeated) throw new Error(`the code ${repeated.cells[0]} is declared twice`);
  const section = ([heading]) => {
    const rows = codes.filter(({ area }) => area === heading).map(({ cells }) => cells);
    return rows.length > 0 ? [`## ${heading}`, table(["Code", "Grade", "Meaning"], rows)] : [];
  };
  return [AREAS.at(-1), ...AREAS.slice(0, -1)].flatMap(section).join("\n\n");
}

function ruleKinds() {
  const [body] = /enum Rule \{.*?^\}/ms.exec(read("core/src/fit/rules/rule.rs"));
  const rows = Array.from(
    body.matchAll(/((?:^ *\/\/\/.*\n)*) {4}(?!Own\()([A-Z]\w+)/gm),
    ([, comment, name]) => {
      if (!comment) throw new Error(`the rule ${name} needs a doc comment`);
      return [code(name.replace(/\B[A-Z]/g, "-$&").toLowerCase()), prose(comment)];
    },
  );
  return table(["Rule", "Setting, and what it demands"], [...rows, ...ownRules()]);
}

/** The rules that rewrites declare in their own files. */
function ownRules() {
  const declaration = /((?:^\/\/\/.*\n)*)const \w+: OwnRule =\s+OwnRule \{\s*name: "(.+?)"/gm;
  const files = readdirSync(at("core/src/fit/rewrites")).sort();
  const source = files.map((file) => read(`core/src/fit/rewrites/${file}`)).join("\n");
  return Array.from(source.matchAll(declaration), ([, comment, name]) => {
    if (!comment) throw new Error(`the rule ${name} needs a doc comment`);
    return [code(name), prose(comment)];
  });
}

function setting(value) {
  if (typeof value === "number") return number(value);
  if (typeof value === "string") return code(value.replaceAll("\n", "\\n"));
  if (Array.isArray(value)) return code(value.join(" "));
  return Object.entries(value)
    .map(([key, it]) => `${key} ${setting(it)}`)
    .join(", ");
}

function targetRules({ name }) {
  const profile = JSON.parse(read(`core/profiles/${name}.json`));
  const sources = [...new Set(profile.rules.map(({ source }) => source))];
  const row = ({ rule, effect, strictOnly, source, confidence, note }) => {
    const [kind, value] = typeof rule === "string" ? [rule] : Object.entries(rule)[0];
    const demand = value === undefined ? code(kind) : `${code(kind)}: ${setting(value)}`;
    return [
      note ? `${demand}. ${note}` : demand,
      strictOnly ? `${effect} if strict` : effect,
      `${confidence} (${sources.indexOf(source) + 1})`,
    ];
  };
  const dates = [...new Set(profile.rules.map(({ checked }) => checked))].sort();
  const less = [...(profile.lift ?? []), ...(profile.allow ?? [])].map(code).join(", ");
  const inherited = `It also has the rules of ${code(profile.extends)}${less && `, but for ${less}`}.`;
  return [
    `### ${code(name)}`,
    [profile.summary, ...(profile.extends ? [inherited] : [])].join(" "),
    table(["Rule", "If broken", "Evidence"], profile.rules.map(row)),
    `Checked ${dates.join(", ")}: ${sources.map((it, index) => `(${index + 1}) ${it}`).join(" ")}`,
  ].join("\n\n");
}

function corpusFigures() {
  const servers = readServers().map(({ tools }) => {
    const { findings } = fit(tools, { target: "mcp" });
    const unusable = findings.filter(({ grade }) => grade === "error").map(({ tool }) => tool);
    return tools.filter(({ name }) => !unusable.includes(name));
  });
  const sources = servers.flat();
  const fitted = (target) => servers.flatMap((tools) => fit(tools, { target }).tools);
  const kilobytes = (tools) =>
    number(Math.round(sum(tools, (it) => bytesOf(it.inputSchema)) / 1000));
  const row = ({ name: target }) => {
    const isRefused = (tool) => check(tool, { target }).some(({ grade }) => grade === "error");
    const tools = fitted(target);
    const isUnchanged = ({ name, inputSchema }, index) =>
      isDeepStrictEqual([name, inputSchema], [sources[index].name, sources[index].inputSchema]);
    const counts = [sources.filter(isRefused), tools.filter(isUnchanged)];
    return [code(target), ...counts.map(({ length }) => number(length)), kilobytes(tools)];
  };
  const stripped = (tools) => tools.filter(codexStrips).length;
  return [
    `There are ${number(sources.length)} tools from ${servers.length} servers, with ${kilobytes(sources)} kB of input schemas.`,
    table(
      ["Target", "Refused as they are", "Unchanged by `fit`", "kB after `fit`"],
      targets().map(row),
    ),
    `Codex would strip ${stripped(sources)} of the tools as they are, and ${stripped(fitted("codex"))} after \`fit\`.`,
  ].join("\n\n");
}

/** Each is the text of one part, or `undefined` to leave it as it is. */
const PARTS = {
  "finding codes": findingCodes,
  "rule kinds": ruleKinds,
  "target rules": () => targets().map(targetRules).join("\n\n"),
  "corpus figures": () => (corpusIsMissing ? undefined : corpusFigures()),
};

export const PAGES = ["docs/findings.md", "docs/targets.md"];

/** A page as it is, and as it should be. */
export function versions(page) {
  const written = read(page);
  const part = /(<!-- make docs: (.+?) -->\n).*?(<!-- end -->)/gs;
  const fresh = written.replace(part, (whole, start, name, end) => {
    const text = PARTS[name]();
    return text === undefined ? whole : `${start}\n${text}\n\n${end}`;
  });
  return { written, fresh };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (corpusIsMissing) console.error(`The figures stay as they are: ${corpusIsMissing}`);
  for (const page of PAGES) writeFileSync(at(page), versions(page).fresh);
}
