// Values for any JSON Schema. Most are valid; a validator picks those out.

import RandExp from "randexp";
import { branchesOf, follow, isObject, typesOf } from "./walk.mjs";

const ANY = [7, 0.5, true, "", "text", "7", '{"a":1}', null, [1, "b"], { key: { deep: [null] } }];
const DEEPEST = 7;

/**
 * `fullness` is the chance of each optional part. It avoids the accepted loss: no undeclared key
 * where a schema declares some and is silent on others. `scalar(type, schema, name)` may give a
 * value of its own for a property of that name.
 */
export function sample(root, random, fullness, scalar = () => undefined) {
  const chance = (depth) => depth < DEEPEST && random.below(100) < 100 * fullness;

  /** One way to satisfy `schema`, without references or combinators. */
  function flatten(schema, hops = 0) {
    if (!isObject(schema) || hops > 20) return {};
    const { $ref, allOf = [], anyOf, oneOf, ...own } = schema;
    const branches = branchesOf(schema);
    const parts = [$ref && follow(root, $ref), ...allOf, random.among(branches)];
    return parts.filter(Boolean).reduce((all, part) => merge(all, flatten(part, hops + 1)), own);
  }

  function value(written, depth, name) {
    const schema = flatten(written);
    if (depth > 50) return null;
    if ("const" in schema) return schema.const;
    if (schema.enum) return random.among(schema.enum);
    const implied = schema.properties ? "object" : schema.items ? "array" : undefined;
    const types = [...typesOf(schema), ...(schema.nullable ? ["null"] : [])];
    const type = random.among(types) ?? implied;
    const given = scalar(type, schema, name);
    if (given !== undefined) return given;
    switch (type) {
      case "object":
        return object(schema, depth);
      case "array":
        return array(schema, depth, name);
      case "string":
        return string(schema);
      case "integer":
        return Math.ceil(number(schema));
      case "number":
        return number(schema);
      case "boolean":
        return random.below(2) === 1;
      case "null":
        return null;
      default:
        return structuredClone(random.among(ANY));
    }
  }

  function object({ properties = {}, required, additionalProperties: rest }, depth) {
    const needed = Array.isArray(required) ? required : [];
    const isFreeForm = depth > 0 && Object.keys(properties).length === 0 && rest === undefined;
    const names = new Set([...Object.keys(properties).filter(() => chance(depth)), ...needed]);
    if ((rest || isFreeForm) && chance(depth)) names.add("some_key");
    const entry = (name) => [name, value(properties[name] ?? rest, depth + 1, name)];
    return Object.fromEntries([...names].map(entry));
  }

  function array({ items, prefixItems, minItems = 0, maxItems = Infinity }, depth, name) {
    const tuple = Array.isArray(items) ? items : prefixItems;
    if (tuple) return tuple.map((item) => value(item, depth + 1, name));
    const length = Math.min(maxItems, Math.max(minItems, chance(depth) ? 1 + random.below(2) : 0));
    return Array.from({ length }, () => value(items, depth + 1, name));
  }

  function string({ pattern, minLength = 0, maxLength }) {
    if (pattern === undefined) {
      return random
        .among(["word", "null", "12", 'a "b"'])
        .padEnd(minLength, "x")
        .slice(0, maxLength);
    }
    const matches = Object.assign(new RandExp(pattern), {
      max: 3,
      randInt: (least, most) => least + random.below(most - least + 1),
    });
    return matches.gen();
  }

  function number({ minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf }) {
    const most = Math.min(maximum ?? Infinity, exclusiveMaximum ?? Infinity, 1e9);
    const least = Math.max(minimum ?? exclusiveMinimum ?? Math.min(0, most - 2), -1e9);
    const within = least + Math.min(2.5, (most - least) / 2);
    return multipleOf ? Math.ceil(within / multipleOf) * multipleOf : within + 0;
  }

  return JSON.parse(JSON.stringify(value({ type: "object", ...root }, 0)));
}

function merge(outer, inner) {
  const merged = { ...inner, ...outer };
  if (outer.properties && inner.properties) {
    merged.properties = { ...outer.properties };
    for (const [name, schema] of Object.entries(inner.properties)) {
      merged.properties[name] = { allOf: [schema, outer.properties[name]] };
    }
  }
  if (outer.required && inner.required) merged.required = [...outer.required, ...inner.required];
  return merged;
}
