// Makes up the values that the visitor starts from.

import { sample } from "openapi-sampler";
import type { Toolset } from "toolshape";
import type { Entry } from "./exact";

type Values = Record<string, unknown>;

/** Each one costs a call, and more would bury the ones that matter. */
const MAX_OPTIONAL_ARGUMENTS = 12;
/** The sampler writes out every reference, which a schema can make endless in all but name. */
const MAX_SAMPLE_STEPS = 50_000;

/** The required arguments, and each optional one whose made-up value the tool accepts. */
export function inventArguments(toolset: Toolset, entry: Entry): Values {
  const { inputSchema } = JSON.parse(entry.json);
  const isAccepted = (values: Values): boolean => {
    const expressed = toolset.express(entry.name, values, entry);
    const call = toolset.call(expressed.name, expressed.arguments);
    return call.ok && call.repairs.length === 0;
  };
  let values = sampleOf(inputSchema, true);
  const full = Object.entries(sampleOf(inputSchema, false));
  const required = full.filter(([key]) => Object.hasOwn(values, key));
  const optional = full.filter(([key]) => !Object.hasOwn(values, key));
  for (const [key, value] of [...required, ...optional.slice(0, MAX_OPTIONAL_ARGUMENTS)]) {
    const fuller = { ...values, [key]: value };
    if (isAccepted(fuller)) values = fuller;
  }
  // The root may ask for several of its optional arguments at once.
  return [values, Object.fromEntries(full)].find(isAccepted) ?? values;
}

function sampleOf(schema: object, skipNonRequired: boolean): Values {
  const values = inventValue(schema, skipNonRequired);
  const isObject = typeof values === "object" && values !== null && !Array.isArray(values);
  return isObject ? (values as Values) : {};
}

export function inventValue(schema: object, skipNonRequired = false): unknown {
  try {
    const metered = withReadLimit(schema);
    const options = { skipNonRequired, quiet: true, enablePatterns: true, maxSampleDepth: 8 };
    return JSON.parse(JSON.stringify(sample(metered, options, metered)), withWholeMasks);
  } catch {
    // No example is better than no answer: the visitor can still write the call.
    return {};
  }
}

/** A made-up word names no field, and `*` names them all. */
function withWholeMasks(key: string, value: unknown): unknown {
  return key === "updateMask" && typeof value === "string" ? "*" : value;
}

/** A copy that throws once it has been read too often, and asks for no huge lists or strings. */
function withReadLimit(schema: object): object {
  let reads = 0;
  const meter: ProxyHandler<object> = {
    get(node, key) {
      if (++reads > MAX_SAMPLE_STEPS) throw new RangeError("the schema is too large to sample");
      return Reflect.get(node, key);
    },
  };
  return JSON.parse(JSON.stringify(schema), (key, value) => {
    if (/^min(Items|Length)$/.test(key) && typeof value === "number") return Math.min(value, 256);
    return typeof value === "object" && value !== null ? new Proxy(value, meter) : value;
  });
}
