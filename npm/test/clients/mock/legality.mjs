// Why a vendor would answer a request with status 400. None of it comes from toolshape's profiles.

import { toStrictJsonSchema } from "openai/lib/transform";
import { faults, RULES } from "../../targets/rules.mjs";
import { isObject, placesIn, typesOf } from "../../targets/walk.mjs";

const NAME = /^[\w.:-]{1,128}$/;
const OPENAPI_FIELDS = `type format title description nullable enum items minItems maxItems
  properties required minProperties maxProperties minimum maximum minLength maxLength pattern
  example anyOf propertyOrdering default`.split(/\s+/);

const nodes = (root) =>
  placesIn(root)
    .map(({ schema }) => schema)
    .filter(isObject);
const objects = (root) => nodes(root).filter((it) => typesOf(it).includes("object"));
const optional = ({ properties = {}, required = [] }) =>
  Object.keys(properties).filter((name) => !required.includes(name));
const unless = (holds, fault) => (holds ? [] : [fault]);
const shared = (target) => (inputSchema) =>
  faults(RULES[target].refuses, { name: "t", description: "", inputSchema });
const closed = (root) =>
  unless(
    objects(root).every((it) => it.additionalProperties === false),
    "an object is open",
  );
const plainRoot = (root) =>
  unless(
    root.type === "object" && !(root.anyOf || root.oneOf || root.allOf),
    "the root is no object",
  );

function strictForOpenAI(root) {
  try {
    toStrictJsonSchema(structuredClone(root));
    return [];
  } catch (error) {
    return [error.message];
  }
}

const DIALECTS = {
  openai: shared("openai"),
  "openai-strict": (root) => [
    ...shared("openai")(root),
    ...closed(root),
    ...unless(objects(root).flatMap(optional).length === 0, "a property is optional"),
    ...strictForOpenAI(root),
  ],
  anthropic: plainRoot,
  "anthropic-strict": (root) => [
    ...plainRoot(root),
    ...closed(root),
    ...unless(!nodes(root).some((it) => "minimum" in it || "maxLength" in it), "it has bounds"),
    ...unless(objects(root).flatMap(optional).length <= 24, "too many properties are optional"),
  ],
  "gemini-json": shared("gemini-json"),
  gemini: (root) =>
    nodes(root).flatMap((node) => [
      ...Object.keys(node).flatMap((key) => unless(OPENAPI_FIELDS.includes(key), `unknown ${key}`)),
      ...unless(typeof node.type === "string" || node.anyOf, "a schema has no single type"),
      ...unless(!/object/i.test(node.type) || node.properties, "an object has no properties"),
    ]),
};

export function faultsOf({ tools, output, choice, calls, results }) {
  const names = [...tools, ...calls].map(({ name }) => name);
  const schemas = [...tools, output].filter((it) => it?.schema);
  return [
    ...names.flatMap((name) => unless(NAME.test(name), `invalid name ${name}`)),
    ...schemas.flatMap(({ name = "the output", schema, dialect }) =>
      DIALECTS[dialect](schema).map((fault) => `invalid schema for ${name}: ${fault}`),
    ),
    ...unless(!choice || tools.some(({ name }) => name === choice), "the choice is no tool"),
    ...unless(
      String(calls.map(({ id }) => id)) === String(results.map(({ id }) => id)),
      "calls and results do not match",
    ),
  ];
}
