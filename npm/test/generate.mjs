// Seeded schemas in several spellings, and calls with faults in them.

export function seeded(seed) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const shuffled = (items) =>
    items
      .map((item) => [below(1 << 20), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  return { below, shuffled, among: (items) => items[below(items.length)] };
}

/** Every caller's string that a report must not echo has this in it. */
export const SECRET = "s3cr3t";

const LEAVES = [
  { keywords: { type: "string" }, valid: ["", SECRET] },
  { keywords: { type: "string", minLength: 2, maxLength: 4 }, valid: ["ab", "🧾🧾🧾"] },
  { keywords: { type: "string", minLength: 3, pattern: "^[a-z]+$" }, valid: ["abc"] },
  { keywords: { type: "string", enum: ["red", "blue"] }, valid: ["red", "blue"] },
  { keywords: { type: "integer", enum: [1, 2] }, valid: [1, 2] },
  { keywords: { type: "integer", minimum: 1, maximum: 9, multipleOf: 3 }, valid: [3, 9] },
  { keywords: { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 }, valid: [0.5] },
  { keywords: { type: "boolean" }, valid: [true, false] },
];

const STRAYS = [null, true, 0, -4, 0.25, 1000, "", "null", "5", "RED", SECRET, [], [SECRET], {}];

/** A schema's structure, before it is decided how null is spelled in it. */
export function randomObject(random, depth = 3) {
  const names = random.shuffled(["id", "size", "color", "box", "type", "items"]);
  const declared = names.slice(0, 1 + random.below(4));
  const keywords = { type: "object", required: declared.filter(() => random.below(2)) };
  if (random.below(2)) keywords.additionalProperties = false;
  return { keywords, properties: declared.map((name) => [name, randomNode(random, depth - 1)]) };
}

function randomNode(random, depth) {
  const inner = () => randomNode(random, depth - 1);
  const containers = [
    () => randomObject(random, depth),
    () => ({ keywords: { type: "array", minItems: 1, maxItems: 3 }, items: inner() }),
    () => ({ keywords: { type: "object" }, additionalProperties: inner() }),
  ];
  const node = depth > 0 && random.below(2) ? random.among(containers)() : random.among(LEAVES);
  return { ...node, isNullable: random.below(2) === 1 };
}

const NULL = { type: "null" };
const withNullMember = (schema) =>
  schema.enum ? { ...schema, enum: [...schema.enum, null] } : schema;

export const SPELLINGS = {
  anyOf: (schema) => ({ anyOf: [schema, NULL] }),
  "anyOf, null first": (schema) => ({ anyOf: [NULL, schema] }),
  oneOf: (schema) => ({ oneOf: [schema, NULL] }),
  "null as const": (schema) => ({ anyOf: [schema, { const: null }] }),
  "type list": (schema) => ({ ...withNullMember(schema), type: [schema.type, "null"] }),
  "type list, null first": (schema) => ({ ...withNullMember(schema), type: ["null", schema.type] }),
  nullable: (schema) => ({ ...withNullMember(schema), nullable: true }),
};

/** The JSON Schema for `node`, with its keywords in a random order. */
export function spell(node, orNull, random) {
  const inner = (child) => spell(child, orNull, random);
  const keywords = { ...node.keywords };
  if (node.items) keywords.items = inner(node.items);
  if (node.additionalProperties) keywords.additionalProperties = inner(node.additionalProperties);
  if (node.properties) {
    keywords.properties = Object.fromEntries(node.properties.map(([key, it]) => [key, inner(it)]));
  }
  const schema = Object.fromEntries(random.shuffled(Object.entries(keywords)));
  return node.isNullable ? orNull(schema) : schema;
}

export function validValue(node, random) {
  const inner = (child) => validValue(child, random);
  if (node.isNullable && random.below(5) === 0) return null;
  if (node.valid) return random.among(node.valid);
  if (node.items) return Array.from({ length: 1 + random.below(3) }, () => inner(node.items));
  if (node.additionalProperties) return { [`${SECRET}-key`]: inner(node.additionalProperties) };
  const isSent = ([name]) => node.keywords.required.includes(name) || random.below(4) > 0;
  return Object.fromEntries(node.properties.filter(isSent).map(([key, it]) => [key, inner(it)]));
}

/** Replaces, removes or adds one value somewhere in `args`. The schema may happen to allow it. */
export function damage(args, random) {
  const containers = (value) =>
    typeof value === "object" && value !== null
      ? [value, ...Object.values(value).flatMap(containers)]
      : [];
  const container = random.among(containers(args));
  const key = random.among(Object.keys(container));
  const stray = structuredClone(random.among(STRAYS));
  const way = key === undefined ? "add" : random.among(["replace", "replace", "remove", "add"]);
  if (way === "replace") container[key] = stray;
  else if (Array.isArray(container)) way === "add" ? container.push(stray) : container.pop();
  else if (way === "add") container[`${SECRET}-${random.below(3)}`] = stray;
  else delete container[key];
}
