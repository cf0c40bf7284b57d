// Tries a model's call or answer, and a server's result.

import { type BackendRequest, fitOutput, type RefusedCall, ToolshapeError } from "toolshape";
import { inPageTerms } from "./advice";
import { type Entry, indent, stringifyExactly } from "./exact";
import type { Fitted } from "./fitted";
import { schemaOf } from "./inspect";
import { compact, memberText, syntaxError } from "./json";
import { inventArguments, inventValue } from "./sample";
import type { Tools } from "./source";
import type { CallOutcome, ResultOutcome, Trial } from "./types";

const LINE_LENGTH = 48;

/** There is no trial of a tool that was left out. */
export function tryCall(
  fitted: Fitted,
  entry: Entry,
  typed?: string,
  given?: unknown,
): Trial<CallOutcome> | undefined {
  if (fitted.indexOf(entry) === undefined) return undefined;
  const { name, arguments: expressed } = fitted.toolset.express(
    entry.name,
    sourceArguments(fitted, entry, given),
    entry,
  );
  const example = compact(stringifyExactly(expressed), LINE_LENGTH);
  const judge = entry.kind === "output" ? answerOutcome : callOutcome;
  return trial(example, typed, judge(fitted, entry, name, typed ?? example));
}

function sourceArguments({ toolset }: Fitted, entry: Entry, given: unknown): object {
  const isWrapped = toolset.findings.some(
    (it) => it.tool === entry.name && it.code === "output-wrapped",
  );
  if (isWrapped) return { value: given ?? inventValue(JSON.parse(schemaOf(entry))) };
  return given ?? inventArguments(toolset, entry);
}

function callOutcome(
  { toolset }: Fitted,
  _: Entry,
  advertisedName: string,
  text: string,
): CallOutcome {
  const call = toolset.call(advertisedName, text);
  if (!call.ok) return refusal(advertisedName, call);
  const { name, argumentsJson, repairs, headers, request } = call;
  return {
    ok: true,
    advertisedName,
    name,
    value: indent(argumentsJson),
    repairs,
    headers: headerLines(headers),
    request: request && requestText(request),
  };
}

function answerOutcome(
  { options }: Fitted,
  entry: Entry,
  advertisedName: string,
  text: string,
): CallOutcome {
  const answer = fitOutput(schemaOf(entry), options).parse(text);
  if (!answer.ok) return refusal(advertisedName, answer);
  const value = indent(stringifyExactly(answer.value));
  return {
    ok: true,
    advertisedName,
    name: entry.name,
    value,
    repairs: answer.repairs,
    headers: "",
  };
}

function refusal(advertisedName: string, { errors, result }: RefusedCall): CallOutcome {
  return { ok: false, advertisedName, errors, text: result.content[0].text };
}

export function tryResult(
  fitted: Fitted,
  entry: Entry,
  backend: Tools["backend"],
  typed?: string,
  given?: unknown,
): Trial<ResultOutcome> | undefined {
  const advertised = fitted.textOf(entry);
  if (advertised === undefined) return undefined;
  const isBinary = backend?.encoding === "binary";
  const example = isBinary
    ? ""
    : compact(JSON.stringify(given ?? inventReply(entry, backend)), LINE_LENGTH);
  const reply = typed ?? example;
  let outcome: ResultOutcome;
  try {
    const text = fitted.text.result(entry.server, entry.name, isBinary ? bytesOfHex(reply) : reply);
    const schema = memberText(advertised, "outputSchema");
    const outputSchema = schema && compact(schema, LINE_LENGTH);
    outcome = { ok: true, text: indent(text), isChanged: text !== reply, outputSchema };
  } catch (error) {
    if (!(error instanceof ToolshapeError)) throw error;
    outcome = { ok: false, text: inPageTerms(error.message) };
  }
  return isBinary ? { example, outcome } : trial(example, typed, outcome);
}

function inventReply({ json }: Entry, backend: Tools["backend"]): unknown {
  const { outputSchema } = JSON.parse(json);
  const data = outputSchema ? inventValue(outputSchema) : {};
  if (backend?.kind === "openapi") return { status: 200, body: data };
  if (backend) return backend.kind === "graphql" ? { data: {} } : data;
  return outputSchema ? { content: [], structuredContent: data } : { content: "Done." };
}

function trial<Outcome>(
  example: string,
  typed: string | undefined,
  outcome: Outcome,
): Trial<Outcome> {
  return { example, syntaxError: typed?.trim() ? syntaxError("", typed) : undefined, outcome };
}

function headerLines(headers: Record<string, string>): string {
  return Object.entries(headers)
    .map(([header, value]) => `${header}: ${value}`)
    .join("\n");
}

function requestText(request: BackendRequest): string {
  if ("query" in request) {
    return `${request.query.trimEnd()}\n\n# Variables\n${indent(stringifyExactly(request.variables))}`;
  }
  if ("kind" in request) {
    const { method, path, headers, body = "" } = request;
    const text = typeof body === "string" ? body : hexDump(body);
    return `${`${method} ${path}\n${headerLines(headers)}`.trimEnd()}\n\n${text}`.trimEnd();
  }
  const { service, method, body } = request;
  const text = body instanceof Uint8Array ? hexDump(body) : indent(stringifyExactly(body));
  return `POST /${service}/${method}\n\n${text}`;
}

function bytesOfHex(text: string): Uint8Array {
  if (!/^\s*([\da-f]{2}\s*)*$/i.test(text)) {
    throw new ToolshapeError("invalid-input", "Write the reply's bytes in hex, as in `0a 01 61`.");
  }
  return Uint8Array.from(text.match(/\S\S/g) ?? [], (pair) => Number.parseInt(pair, 16));
}

function hexDump(bytes: Uint8Array): string {
  const pairs = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0"));
  return pairs
    .map((pair, index) => pair + (index % 16 === 15 ? "\n" : " "))
    .join("")
    .trimEnd();
}
