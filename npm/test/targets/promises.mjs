// Whether a fitted tool is lossless and guarded, with Ajv as the judge of both.

import { isDeepStrictEqual } from "node:util";
import Draft7 from "ajv";
import Draft2020 from "ajv/dist/2020.js";
import { damage, seeded } from "../generate.mjs";
import { asReadBy } from "./readings.mjs";
import { sample } from "./samples.mjs";
import { isObject, mapChildren, placesIn } from "./walk.mjs";

const OPTIONS = {
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  messages: false,
  code: { optimize: false, regExp: Object.assign(compilePattern, { code: "RegExp" }) },
};

/** Real patterns have escapes, such as `\_`, that only the older syntax takes. */
function compilePattern(pattern) {
  try {
    return new RegExp(pattern, "u");
  } catch {
    return new RegExp(pattern);
  }
}

/** Without what says nothing of validity, so that many schemas share one validator. */
function essence(schema) {
  if (!isObject(schema)) return schema;
  const { $schema, $id, id, title, description, examples, default: _, ...rest } = schema;
  if (rest.enum?.length === 0) return false;
  if (rest.exclusiveMinimum === true) rest.exclusiveMinimum = rest.minimum;
  return mapChildren(rest, essence);
}

const validators = new Map();

export function validator(written, options) {
  const schema = essence(written);
  const key = JSON.stringify([schema, options]);
  if (!validators.has(key)) {
    const hasOldTuples = placesIn(schema).some((it) => Array.isArray(it.schema?.items));
    const Ajv = hasOldTuples ? Draft7 : Draft2020;
    validators.set(key, new Ajv({ ...OPTIONS, ...options }).compile(schema));
  }
  return validators.get(key);
}

/** A source tool with up to four different valid calls. */
export function withCalls(tool) {
  const [isValid, random, calls] = [validator(tool.inputSchema), seeded(1), new Map()];
  for (let round = 0; round < 30 && calls.size < 4; round++) {
    const args = sample(tool.inputSchema, random, [1, 0.6, 0.3, 0][round % 4]);
    if (isValid(args)) calls.set(JSON.stringify(args), args);
  }
  return { tool, isValid, calls: [...calls.values()] };
}

/** How `toolset` breaks the two promises for one tool. It adds to `counts` what was tried. */
export function* brokenPromises(toolset, target, { tool, isValid, calls }, counts = {}) {
  const count = (what) => Object.assign(counts, { [what]: (counts[what] ?? 0) + 1 });
  const { name } = toolset.express(tool.name, {});
  const advertised = asReadBy(target, toolset.tools.find((it) => it.name === name).inputSchema);
  const [canBeWritten, random] = [validator(advertised), seeded(2)];
  const attempts = [sample(advertised, random, 1), sample(advertised, random, 0.5)];
  for (const args of calls) {
    const written = toolset.express(tool.name, args).arguments;
    const call = toolset.call(name, written);
    count("roundTrips");
    if (!canBeWritten(written)) {
      yield `cannot be written: ${brief(written)} ${brief(canBeWritten.errors)}`;
    } else if (
      !isDeepStrictEqual([call.name, call.arguments, call.repairs], [tool.name, args, []])
    ) {
      yield `${brief(args)} came back as ${brief(call)}`;
    }
    const forbidden = structuredClone(args);
    damage(forbidden, random);
    damage(written, random);
    attempts.push(written, toolset.express(tool.name, forbidden).arguments);
  }
  for (const attempt of attempts) {
    const call = toolset.call(name, attempt);
    count(call.ok ? "passed" : "refused");
    if (call.ok && !isValid(call.arguments)) yield `let through ${brief(call.arguments)}`;
  }
}

const brief = (value) => JSON.stringify(value).slice(0, 300);
