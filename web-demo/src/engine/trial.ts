// Tries a call, and makes up the example that the visitor starts from.

import compact from "json-stringify-pretty-compact";
import { sample } from "openapi-sampler";
import type { AcceptedCall, BackendRequest, Tool, Toolset } from "toolshape";
import { indent, syntaxError } from "./json";
import type { Session } from "./session";
import type { Subject, Trial } from "./types";

type Values = Record<string, unknown>;

/** Each one costs a call, and more would bury the ones that matter. */
const MAX_OPTIONAL_ARGUMENTS = 12;
/** The sampler writes out every reference, which a schema can make endless in all but name. */
const MAX_SAMPLE_STEPS = 50_000;

export function tryCall(
  session: Session,
  subject: Subject,
  typed?: string,
  given?: object,
): Trial | undefined {
  const toolset = session.toolset(subject);
  const source = session.tools.byName.get(subject.tool);
  const fitted = toolset.tools[session.indexOf(subject)];
  if (!source || !fitted) return undefined;

  const { arguments: expressed } = toolset.express(source.name, given ?? invent(toolset, source));
  const example = compact(expressed, { maxLength: 48 });
  const call = toolset.call(fitted.name, typed ?? example);
  return {
    example,
    syntaxError: typed?.trim() ? syntaxError("", typed) : undefined,
    outcome: call.ok
      ? accepted(call)
      : { ok: false, errors: call.errors, text: call.result.content[0].text },
  };
}

/** The required arguments, and each optional one whose made-up value the tool accepts. */
function invent(toolset: Toolset, { name, inputSchema }: Tool): Values {
  const isAccepted = (values: Values): boolean => {
    const expressed = toolset.express(name, values);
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
  try {
    const metered = withReadLimit(schema);
    const options = { skipNonRequired, quiet: true, enablePatterns: true, maxSampleDepth: 8 };
    const values = sample(metered, options, metered);
    const isObject = typeof values === "object" && values !== null && !Array.isArray(values);
    return isObject ? JSON.parse(JSON.stringify(values), withWholeMasks) : {};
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

function accepted({
  name,
  argumentsJson,
  repairs,
  headers,
  request,
}: AcceptedCall): Trial["outcome"] {
  return {
    ok: true,
    name,
    arguments: indent(argumentsJson),
    repairs,
    headers: Object.entries(headers)
      .map(([header, value]) => `${header}: ${value}`)
      .join("\n"),
    request: request && requestText(request),
  };
}

function requestText(request: BackendRequest): string {
  if ("kind" in request) return indent(JSON.stringify(request));
  if ("query" in request) {
    return `${request.query.trimEnd()}\n\n# Variables\n${indent(JSON.stringify(request.variables))}`;
  }
  const { service, method, body } = request;
  const text = body instanceof Uint8Array ? hexDump(body) : indent(JSON.stringify(body));
  return `POST /${service}/${method}\n\n${text}`;
}

function hexDump(bytes: Uint8Array): string {
  const pairs = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0"));
  return pairs
    .map((pair, index) => pair + (index % 16 === 15 ? "\n" : " "))
    .join("")
    .trimEnd();
}
