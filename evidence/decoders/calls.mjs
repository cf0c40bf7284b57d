// Valid calls, written as a model under a grammar has to write them.

import { seeded } from "../../npm/test/generate.mjs";
import { validator } from "../../npm/test/targets/promises.mjs";
import { sample } from "../../npm/test/targets/samples.mjs";
import { branchesOf, follow, isObject, namesOf } from "../../npm/test/targets/walk.mjs";
import { FORMATS } from "../tools.mjs";

/** Up to four, from every property given to the fewest. A string with a format keeps to it. */
export function validCalls({ tool: { inputSchema } }) {
  const [isValid, random, calls] = [validator(inputSchema), seeded(1), new Map()];
  const formatted = (type, { format }) => (type === "string" ? FORMATS[format] : undefined);
  for (let round = 0; round < 30 && calls.size < 4; round++) {
    const args = sample(inputSchema, random, [1, 0.6, 0.3, 0][round % 4], formatted);
    if (isValid(args)) calls.set(JSON.stringify(args), args);
  }
  return [...calls.values()];
}

/**
 * `call` with its keys in the order of their declarations, and undeclared ones last. Each grammar
 * takes one order only, which costs a model nothing. llama.cpp's puts the required keys first.
 */
export function inOrder(root, call, { requiredFirst }) {
  /** The schemas that apply to `value`, with the first branch of a union that takes it. */
  function applying(schema, value) {
    if (!isObject(schema)) return [];
    const takes = (branch) => validator(within(root, branch))(value);
    const { $ref, allOf = [] } = schema;
    const branch = isContainer(value) && branchesOf(schema).find(takes);
    const inner = [$ref && follow(root, $ref), ...allOf, branch];
    return [schema, ...inner.flatMap((it) => applying(it, value))];
  }

  function ordered(written, value) {
    if (!isContainer(value)) return value;
    const schemas = written.flatMap((schema) => applying(schema, value));
    if (Array.isArray(value)) {
      const at = (index) =>
        schemas.map((it) => it.prefixItems?.[index] ?? it.items?.[index] ?? it.items);
      return value.map((item, index) => ordered(at(index), item));
    }
    const declared = schemas.flatMap(namesOf);
    const isRequired = (name) => schemas.some(({ required }) => required?.includes?.(name));
    const first = requiredFirst ? declared.filter(isRequired) : [];
    const keys = [...new Set([...first, ...declared, ...Object.keys(value)])];
    const under = (key) => schemas.map((it) => it.properties?.[key] ?? it.additionalProperties);
    const entry = (key) => [key, ordered(under(key), value[key])];
    return Object.fromEntries(keys.filter((key) => Object.hasOwn(value, key)).map(entry));
  }

  return ordered([root], call);
}

const isContainer = (value) => typeof value === "object" && value !== null;

/** `part` as a schema of its own, whose references still lead into `root`. */
function within(root, part) {
  if (!JSON.stringify(part).includes('"$ref"')) return part;
  const moved = (key, it) => (key === "$ref" && it.replace ? it.replace("#", "#/$defs/root") : it);
  return JSON.parse(JSON.stringify({ allOf: [part], $defs: { root } }, moved));
}
