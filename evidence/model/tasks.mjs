// Requests in English whose right arguments are known, because they are made from those arguments.

import { isDeepStrictEqual } from "node:util";
import { check } from "toolshape";
import { seeded } from "../../npm/test/generate.mjs";
import { validator } from "../../npm/test/targets/promises.mjs";
import { sample } from "../../npm/test/targets/samples.mjs";
import { isObject, namesOf, placesIn } from "../../npm/test/targets/walk.mjs";
import { digest, FORMATS } from "../tools.mjs";

const TASKS_PER_TOOL = 3;

/** The first row whose pattern matches the end of a property's name gives its strings. */
const STRINGS = [
  [/(url|uri|link|endpoint)s?$/, ["https://example.com/docs", "https://example.org/a"]],
  [/e?mails?$/, ["ada@example.com", "lin@example.org"]],
  [/(date|since|until|after|before)$/, ["2026-03-14", "2025-11-02"]],
  [/(path|file|filename|dir|directory)s?$/, ["/srv/notes", "/tmp/report", "/home/ada/plan"]],
  [/(id|key|token|cursor|sha)s?$/, ["a17", "k42", "507", "x9b"]],
  [/(query|text|title|body|content|message|description|prompt)s?$/, ["late orders", "fix login"]],
  [/$/, ["maple", "harbor", "atlas", "violet", "summit", "delta"]],
];

const inWords = (name) =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[_-]+/g, " ")
    .trim()
    .toLowerCase();

/** Values such as a person would give. Where none suits the schema, `sample` makes one up. */
const plausible =
  (random) =>
  (type = "string", schema, name = "") => {
    const strings = () => STRINGS.find(([ending]) => ending.test(inWords(name)))[1];
    const values = {
      string: FORMATS[schema.format] ? [FORMATS[schema.format]] : strings(),
      integer: [2, 3, 7, 12, 25, 40],
      number: [2, 3, 7, 12, 25, 40],
    }[type];
    return values && random.among(values.filter((value) => validator(schema)(value)));
  };

const isContainer = (value) => typeof value === "object" && value !== null;
const isScalars = (value) => Array.isArray(value) && !value.some(isContainer);

/** Scalars, and containers that are empty. */
const leavesOf = (value) =>
  isContainer(value) && Object.keys(value).length > 0
    ? Object.values(value).flatMap(leavesOf)
    : [value];

/** Null, emptiness and odd characters have no plain wording. */
const canBeSaid = (leaf) =>
  typeof leaf === "string" ? /^[\w/][\w .:/@+#-]{0,39}$/.test(leaf) : typeof leaf !== "object";

/** One sentence for each value. Declared names are put into words, and other keys are quoted. */
function sentences(value, place, declared) {
  if (!isContainer(value)) return [`${place} is ${JSON.stringify(value)}`];
  if (isScalars(value)) {
    const items = value.map((item) => JSON.stringify(item)).join(" and ");
    return [value.length === 1 ? `${place} list has just ${items}` : `${place} list has ${items}`];
  }
  return Object.entries(value).flatMap(([key, inner]) => {
    const name = declared.has(key) ? inWords(key) : `"${key}"`;
    const part = Array.isArray(value) ? `item ${Number(key) + 1}` : `the ${name}`;
    return sentences(inner, place ? `${part} of ${place}` : part, declared);
  });
}

function requestFor({ name, inputSchema }, args) {
  const schemas = placesIn(inputSchema).map(({ schema }) => schema);
  const declared = new Set(schemas.filter(isObject).flatMap(namesOf));
  const facts = sentences(args, "", declared).map((it) => `${it[0].toUpperCase()}${it.slice(1)}.`);
  return [`Please run ${inWords(name)}.`, ...facts].join(" ");
}

/** Three tasks that state one to five values each, or none if the tool does not allow that many. */
export function tasksFor({ id, tool }, seed) {
  const random = seeded(Number.parseInt(digest(seed, id).slice(0, 8), 16));
  const [isValid, tasks] = [validator(tool.inputSchema), new Map()];
  for (let round = 0; round < 60 && tasks.size < TASKS_PER_TOOL; round++) {
    const fullness = [0.8, 0.6, 0.4, 0.2][round % 4];
    const args = sample(tool.inputSchema, random, fullness, plausible(random));
    const leaves = leavesOf(args);
    if (leaves.length <= 5 && leaves.every(canBeSaid) && isValid(args)) {
      tasks.set(JSON.stringify(args), { id, tool, args, request: requestFor(tool, args) });
    }
  }
  return tasks.size === TASKS_PER_TOOL ? [...tasks.values()] : [];
}

/** What `check` says of a tool as it is written. */
export function verdictOn(tool, target) {
  const grades = check(tool, { target }).map(({ grade }) => grade);
  return ["error", "warning"].find((grade) => grades.includes(grade)) ?? "nothing";
}

/** Whether `given` has the task's values, and beyond them only the defaults of the root's properties. */
export function isRight({ tool, args }, given) {
  const isDefault = ([name, value]) =>
    !Object.hasOwn(args, name) &&
    isDeepStrictEqual(value, tool.inputSchema.properties?.[name]?.default);
  const stated = Object.entries(given).filter((entry) => !isDefault(entry));
  return isDeepStrictEqual(Object.fromEntries(stated), args);
}
