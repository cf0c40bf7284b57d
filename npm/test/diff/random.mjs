// Seeded schemas and values over a few keys and scalars, so that a random value often tells two
// schemas apart. None has `unevaluatedProperties`, which Ajv misjudges beside a condition.

import { isObject, placesIn } from "../targets/walk.mjs";

const KEYS = ["a", "b", "c", "ab"];
const SCALARS = [null, true, false, -1, 0, 1, 2, 3, 4, 0.5, 2.5, "", "a", "b", "ab", "abc", "1"];
const TYPES = ["string", "integer", "number", "boolean", "null", "array", "object"];
const PATTERNS = ["^a", "b$", "^[a-c]+$", "^.$"];

/** Keywords that make sense together. The first list suits any type. */
const FAMILIES = {
  any: ["type", "enum", "const", "anyOf", "anyOf", "oneOf", "allOf", "not", "if", "$ref"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  string: ["minLength", "maxLength", "pattern"],
  array: "items items prefixItems minItems maxItems uniqueItems contains".split(" "),
  object: `properties properties properties required additionalProperties additionalProperties
    patternProperties propertyNames minProperties maxProperties dependentRequired dependentSchemas`.split(
    /\s+/,
  ),
};

export function generator({ below, among, shuffled }) {
  const some = (items, most) => shuffled(items).slice(0, 1 + below(most));
  const several = (make) => Array.from({ length: 1 + below(3) }, make);
  const table = (keys, make) => Object.fromEntries(some(keys, 2).map((key) => [key, make()]));

  function value(depth = 2) {
    const kind = depth === 0 ? 0 : below(4);
    if (kind === 0) return among(SCALARS);
    if (kind === 1) return Array.from({ length: below(4) }, () => value(below(depth)));
    const keys = shuffled([...KEYS, "z"]).slice(0, below(4));
    return Object.fromEntries(keys.map((key) => [key, value(below(depth))]));
  }

  /** One keyword with its value, as the members to add to a schema. */
  function members(keyword, depth, family) {
    const part = () => schema(depth - 1);
    const branch = () => schema(depth - 1, family);
    const rest = () => (below(2) ? false : part());
    const makers = {
      type: () => some(TYPES, 3),
      enum: () => some([...SCALARS, [], [1], { a: 1 }], 4),
      const: () => value(1),
      anyOf: () => several(branch),
      oneOf: () => several(branch),
      allOf: () => several(branch),
      not: branch,
      $ref: () => "#/$defs/shared",
      multipleOf: () => among([0.5, 1, 2, 3]),
      pattern: () => among(PATTERNS),
      items: rest,
      prefixItems: () => several(part),
      uniqueItems: () => true,
      contains: part,
      properties: () => table(KEYS, part),
      required: () => some(KEYS, 2),
      additionalProperties: rest,
      patternProperties: () => table(PATTERNS, part),
      propertyNames: () => schema(0, "string"),
      dependentRequired: () => table(KEYS, () => some(KEYS, 1)),
      dependentSchemas: () => table(KEYS, branch),
    };
    if (keyword === "if") return { if: branch(), [among(["then", "else"])]: branch() };
    return { [keyword]: makers[keyword]?.() ?? below(4) };
  }

  function schema(depth, family = among(depth > 0 ? NESTED : ["number", "string"])) {
    const made = below(3) > 0 ? { type: family } : {};
    for (let count = below(4); count > 0; count--) {
      const general = depth > 0 ? FAMILIES.any : ["type", "enum"];
      const own = depth > 0 || !["array", "object"].includes(family) ? family : "string";
      const keywords = family === "object" && depth <= 0 ? ["required"] : FAMILIES[own];
      Object.assign(made, members(among(below(3) ? keywords : general), depth, family));
    }
    return made;
  }

  /** The shared definition recurs only through a property, since validation must end. */
  function root() {
    const shared = { type: "object", properties: { a: schema(0), c: { $ref: "#/$defs/shared" } } };
    return { type: "object", properties: { v: schema(2 + below(2)) }, $defs: { shared } };
  }

  /** A copy in which one keyword of one subschema below the root is added, replaced or removed. */
  function mutated(original) {
    const copy = structuredClone(original);
    const places = placesIn(copy).filter(({ schema, at }) => at !== "#" && isObject(schema));
    const { schema: part, at } = among(places);
    const present = Object.keys(part).filter((it) => ALL.includes(it));
    const family = typeof part.type === "string" && part.type in FAMILIES ? part.type : "any";
    const way = present.length > 0 ? below(3) : 0;
    const keyword = among(way === 0 ? FAMILIES[family] : present);
    if (way === 1) delete part[keyword];
    else if (at.startsWith("#/$defs") && FAMILIES.any.includes(keyword)) part.maxProperties = 1;
    else Object.assign(part, members(keyword, 1, family === "any" ? undefined : family));
    return copy;
  }

  return { root, mutated, value };
}

const NESTED = ["object", "object", "object", "array", "number", "string"];
const ALL = Object.values(FAMILIES).flat();
