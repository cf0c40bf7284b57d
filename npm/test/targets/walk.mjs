// Walking a schema as plain JSON, for checks that must not lean on the code under test.

export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const typesOf = (schema) => [schema.type ?? []].flat();
export const branchesOf = (schema) => [...(schema.anyOf ?? []), ...(schema.oneOf ?? [])];
export const namesOf = (schema) => Object.keys(schema.properties ?? {});
export const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));

const TABLES = new Set(
  "properties patternProperties dependentSchemas $defs definitions".split(" "),
);
const APPLICATORS = new Set(
  `items prefixItems additionalItems contains additionalProperties propertyNames unevaluatedItems
   unevaluatedProperties anyOf oneOf allOf not if then else`.split(/\s+/),
);

/** A copy of `schema` in which each direct subschema is `change(subschema, keyword, key)`. */
export function mapChildren(schema, change) {
  const changed = ([keyword, value]) => {
    if (TABLES.has(keyword) && isObject(value)) {
      const entries = Object.entries(value).map(([key, it]) => [key, change(it, keyword, key)]);
      return [keyword, Object.fromEntries(entries)];
    }
    if (!APPLICATORS.has(keyword)) return [keyword, value];
    if (!Array.isArray(value)) return [keyword, change(value, keyword)];
    return [keyword, value.map((it, index) => change(it, keyword, index))];
  };
  return Object.fromEntries(Object.entries(schema).map(changed));
}

/** Every subschema, the boolean ones too, with the keyword that holds it and its place. */
export function placesIn(schema, keyword = "", at = "#") {
  const places = [{ schema, keyword, at }];
  if (isObject(schema)) {
    mapChildren(schema, (child, keyword, key) => {
      const below = key === undefined ? `${at}/${keyword}` : `${at}/${keyword}/${key}`;
      places.push(...placesIn(child, keyword, below));
    });
  }
  return places;
}

export function follow(root, reference) {
  const steps = decodeURIComponent(reference).split("/").slice(1);
  return steps.reduce((it, step) => it?.[step.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

/** The subschemas that apply to a value or to its members, with the target of a `$ref`. */
export function appliedBy(schema, root) {
  const applied = typeof schema.$ref === "string" ? [follow(root, schema.$ref)] : [];
  mapChildren(schema, (child, keyword) => {
    if (keyword !== "$defs" && keyword !== "definitions") applied.push(child);
  });
  return applied;
}

/** Whether some subschema can be reached from itself by the steps that `next` gives. */
export function hasCycle(root, next) {
  const done = new Set();
  const loops = (schema, open) => {
    if (!isObject(schema) || done.has(schema)) return false;
    if (open.includes(schema)) return true;
    if (next(schema, root).some((child) => loops(child, [...open, schema]))) return true;
    done.add(schema);
    return false;
  };
  return placesIn(root).some(({ schema }) => loops(schema, []));
}

/** The heaviest path from the root, through references but not round a cycle. */
export function heaviestPath(root, weigh) {
  const known = new Map();
  const from = (schema) => {
    if (!isObject(schema)) return 0;
    if (!known.has(schema)) {
      known.set(schema, 0);
      known.set(schema, weigh(schema) + Math.max(0, ...appliedBy(schema, root).map(from)));
    }
    return known.get(schema);
  };
  return from(root);
}
