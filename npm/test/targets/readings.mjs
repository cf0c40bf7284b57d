// What a vendor makes of a schema that it accepts, as JSON Schema 2020-12. A call can be written
// only if this reading allows it.

import { isObject, mapChildren, typesOf } from "./walk.mjs";

const everywhere = (change) =>
  function read(schema) {
    return isObject(schema) ? change(mapChildren(schema, read)) : schema;
  };

const pick = (schema, keywords) =>
  Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.includes(keyword)));
const closed = (schema) => ({ additionalProperties: false, ...schema });
const holdsObjects = (schema) => typesOf(schema).includes("object") || "properties" in schema;

const openApi = everywhere(({ nullable, ...schema }) => {
  const read = holdsObjects(schema) ? closed(schema) : schema;
  return nullable ? { anyOf: [read, { type: "null" }], ...pick(read, ["$defs"]) } : read;
});

const geminiJson = everywhere(({ oneOf, ...schema }) =>
  oneOf ? { ...schema, anyOf: oneOf } : schema,
);

const xai = everywhere((schema) => ({
  ...(holdsObjects(schema) ? closed(schema) : schema),
  ...("pattern" in schema && { pattern: `^(?:${schema.pattern})$` }),
}));

const llamaCpp = everywhere((schema) => {
  const hiding = ["$ref", "oneOf", "anyOf"].find((keyword) => keyword in schema);
  if (hiding) return pick(schema, [hiding, "$defs", "definitions"]);
  const { prefixItems, ...rest } = schema;
  if (prefixItems && !("items" in rest)) {
    return { ...schema, items: false, minItems: prefixItems.length };
  }
  return "properties" in rest ? closed(rest) : rest;
});

export const CODEX_KEYWORDS = `$ref type description enum items minItems properties required
  additionalProperties anyOf oneOf allOf $defs definitions`.split(/\s+/);

const CODEX_TYPE_HINTS = {
  object: ["properties", "required", "additionalProperties"],
  array: ["items", "prefixItems"],
  string: ["enum", "format"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
};

/** The schema as Codex holds it when it measures it. Unused definitions are not pruned here. */
export function codex(source, heldBy) {
  if (!isObject(source)) return heldBy === "additionalProperties" ? source : { type: "string" };
  const schema = mapChildren(source, codex);
  const hasAny = (keywords) => keywords.some((keyword) => keyword in schema);
  if ("const" in schema) schema.enum = [schema.const];
  if (!hasAny(["type", "$ref", "anyOf", "oneOf", "allOf"])) {
    schema.type = Object.keys(CODEX_TYPE_HINTS).find((type) => hasAny(CODEX_TYPE_HINTS[type]));
    if (!schema.type) return {};
  }
  if (typesOf(schema).includes("object")) schema.properties ??= {};
  if (typesOf(schema).includes("array")) schema.items ??= { type: "string" };
  return pick(schema, CODEX_KEYWORDS);
}

const READINGS = {
  gemini: openApi,
  vertex: openApi,
  "gemini-json": geminiJson,
  xai,
  "llama-cpp": llamaCpp,
  codex,
};

export const asReadBy = (target, schema) => READINGS[target]?.(schema) ?? schema;
