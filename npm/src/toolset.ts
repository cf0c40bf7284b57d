import { engine } from "./engine.js";
import { ToolshapeError } from "./error.js";
import { Handle } from "./handle.js";
import { type HeadersLike, headerPairs } from "./headers.js";
import { parseKeepingDigits } from "./hidden-digits.js";
import { plainReply } from "./http-reply.js";
import { post } from "./inbox.js";
import { documentText, holdsNonFinite, plainOptions, stringify, text } from "./json.js";
import { canStringify, countsAsDoubles, parseExactly } from "./long-integer.js";
import { DECLARATION_OPTIONS, FIT_OPTIONS, knownOptions } from "./option-names.js";
import type { DeclarationOptions, FitOptions } from "./options.js";
import { fitForJavaScript } from "./shown-values.js";
import type {
  BackendRequest,
  CallToolResult,
  ErrorResult,
  Finding,
  ProtobufRequest,
  Tool,
  ToolsInput,
} from "./types.js";

/** A call's arguments, as an object or as JSON text. An object gives a long integer as a bigint. */
export type Arguments = object | string;

/** Tools fitted to a target, and the way back from a model's calls. It needs no freeing. */
export interface Toolset {
  /** The MCP tools to advertise, in input order. */
  tools: Tool[];
  /** Every change made to the tools, and why any was left out. Built when first read. */
  findings: Finding[];
  /** The same tools in the vendor's request format. */
  declarations(options?: DeclarationOptions): Record<string, unknown>[];
  /** Restores, repairs and validates a model's call. Absent arguments count as `{}`. */
  call(advertisedName: string, args?: Arguments): Call;
  /** The inverse of `call`: how the model would write this call of the source tool. */
  express(
    sourceName: string,
    args: Arguments,
    on?: OnServer,
  ): { name: string; arguments: Record<string, unknown> };
  /**
   * A server's result or a backend's reply, as a result that clients accept for the advertised tool.
   * For a catalog, it may be the text or bytes received. For OpenAPI it is an `HttpReply`.
   */
  result(sourceName: string, reply: unknown, on?: OnServer): CallToolResult;
  /** The server's side of `x-mcp-header`: whether the `Mcp-Param-*` headers agree with the call. */
  checkHeaders(
    advertisedName: string,
    args: Arguments | undefined,
    headers: HeadersLike,
  ): HeaderCheck;
}

/** Says whose tool is meant, where several servers have one of that name. An accepted call will do. */
export interface OnServer {
  server?: string | undefined;
}

export type Call = AcceptedCall | RefusedCall;

/** A call that the source tool allows, in the source's terms. */
export interface AcceptedCall {
  ok: true;
  name: string;
  /** The server that has the tool, if the input named its servers. */
  server?: string;
  /** An integer that a number would round is a `LongInteger`. */
  arguments: Record<string, unknown>;
  /** `arguments` as JSON text, with every digit of each number. */
  argumentsJson: string;
  /** The `Mcp-Param-*` headers to send with the call. */
  headers: Record<string, string>;
  /** Each change that was needed to make the call valid. */
  repairs: Finding[];
  /** For a tool from a catalog: what to send to its backend. */
  request?: BackendRequest;
}

/** A model's mistake. Nothing in it quotes the model's values, so it is safe to log. */
export interface RefusedCall {
  ok: false;
  errors: CallError[];
  /** The answer to give the model. */
  result: ErrorResult;
}

export interface CallError {
  /** The place as the model wrote it, such as `$.items[0].size`. */
  path: string;
  /** The same place as a JSON Pointer, such as `/items/0/size`. An undeclared key is `*` in both. */
  pointer: string;
  /**
   * The JSON Schema keyword that failed, or one of these. Later versions may add more.
   *
   * - `tool`: no tool has that name.
   * - `json`: the arguments, or JSON text inside them, are malformed.
   * - `uniqueKeys`: a key came twice. `conflict`: a property has a value and is in `set_to_null`.
   * - `limit`, `patternLimit`: the call, or matching a pattern, takes too much room or work.
   * - `precision`: an integer has been rounded, or would be.
   * - `schema`: the tool's schema could not be compiled.
   * - `validate`: a library such as Zod objected.
   * - `incomplete`: a model's stream ended inside the call.
   * - `x-mcp-header`: a header does not match the call.
   * - `http`, `range`, `fieldMask`, `anyType`: an HTTP or protobuf request cannot hold the value.
   */
  keyword: string;
  message: string;
  /**
   * What the message says, as data: `limit` for a bound, `types`, `values`, `properties`, `pattern`,
   * `format` and so on. A list ends after 40 members, with `truncated: true`.
   */
  params: Record<string, unknown>;
}

/** On a mismatch, answer with HTTP 400 and `error` as the JSON-RPC error. */
export type HeaderCheck = { ok: true } | { ok: false; error: { code: -32020; message: string } };

/**
 * Fits tools to a target. A tool that cannot be used is left out, with an error finding.
 *
 * @throws {ToolshapeError} If the input is not tools, or an option is unknown.
 */
export function fit<Given extends string = never>(
  input: ToolsInput,
  options?: FitOptions<Given>,
): Toolset {
  return fitWithoutRounding(input, options, canStringify);
}

/** Whether whoever sends a request can write every digit of it. */
type CanWrite = (request: unknown) => boolean;

/** As {@link fit}, for a sender of its own. The model is shown no integer that a number rounds. */
export function fitWithoutRounding(
  input: ToolsInput,
  options: FitOptions<string> | undefined,
  canWrite: CanWrite,
): Toolset {
  const fitWith = (it: FitOptions<string>): Toolset => fitForSender(input, it, canWrite);
  return fitForJavaScript(options, fitWith, ({ tools }) => tools.map((it) => it.inputSchema));
}

/** As {@link fit}, with the schemas as the core makes them. It refuses a request that cannot be written. */
export function fitForSender(
  input: ToolsInput,
  options: FitOptions<string> | undefined,
  canWrite: CanWrite,
): Toolset {
  // Each tool gets a string of its own. In one long string, a single character beyond Latin-1 would
  // make V8 write and copy all of them in two bytes a character.
  const json = Array.isArray(input)
    ? Array.from(input, (tool) => stringify(tool, "the tools"))
    : documentText(input, "the tools");
  const handle = new Handle(json, plainOptions(options));
  let findings: Finding[] | undefined;
  return {
    tools: parseKeepingDigits(handle.fit()),
    get findings(): Finding[] {
      findings ??= handle.findings();
      return findings;
    },
    set findings(value: Finding[]) {
      findings = value;
    },
    declarations: (options) =>
      parseKeepingDigits(
        handle.declarations(plainOptions(knownOptions(options, DECLARATION_OPTIONS))),
      ),
    call: (name, args) => call(handle, toolName(name), args, canWrite),
    express: (name, args, on) =>
      express(handle, serverName(on), toolName(name), argumentsText(args)),
    result: (name, reply, on) => result(handle, serverName(on), toolName(name), reply),
    checkHeaders: (name, args, headers) =>
      checkHeaders(handle, toolName(name), argumentsText(args), headerPairs(headers).flat()),
  };
}

/**
 * What the target would refuse (`error`), or mangle or drop (`warning`), in the tools as they are.
 *
 * @throws {ToolshapeError} If the input is not tools, or an option is unknown.
 */
export function check<Given extends string = never>(
  input: ToolsInput,
  options?: FitOptions<Given>,
): Finding[] {
  const tools = documentText(input, "the tools");
  const plain = plainOptions(knownOptions(options, FIT_OPTIONS));
  return JSON.parse(engine.enter((wasm) => wasm.check(post(wasm, tools), plain)));
}

function call(handle: Handle, name: string, args: Arguments | undefined, canWrite: CanWrite): Call {
  const sent = argumentsText(args);
  const sentAsDoubles = typeof args !== "string" && countsAsDoubles(args, sent);
  const call = callWith(handle, name, sent, sentAsDoubles, false);
  const isUnsendable = call.ok && call.request !== undefined && !canWrite(call.request);
  // The core then refuses the call, and names the place.
  return isUnsendable ? callWith(handle, name, sent, sentAsDoubles, true) : call;
}

/** `toolset_call` in `wasm/src/toolset.rs` describes the answer. */
function callWith(
  handle: Handle,
  name: string,
  sent: string,
  sentAsDoubles: boolean,
  readAsDoubles: boolean,
): Call {
  const answer = handle.ask((wasm, id) =>
    wasm.toolset_call(id, name, post(wasm, sent), sentAsDoubles, readAsDoubles),
  );
  if (answer === true) return accepted(name, sent);
  if (typeof answer === "string") return accepted(name, answer);

  const [whole, argumentsJson, binaryBody] = answer;
  if (argumentsJson === undefined) return JSON.parse(whole);
  const call = parseExactly<AcceptedCall>(whole);
  call.argumentsJson = argumentsJson;
  if (binaryBody) {
    const { bodyBase64: _, ...request } = call.request as ProtobufRequest & { bodyBase64?: string };
    call.request = { ...request, body: binaryBody };
  }
  return call;
}

function accepted(name: string, argumentsJson: string): AcceptedCall {
  const args = JSON.parse(argumentsJson);
  return { ok: true, name, arguments: args, argumentsJson, headers: {}, repairs: [] };
}

function express(
  handle: Handle,
  server: string | undefined,
  name: string,
  args: string,
): ReturnType<Toolset["express"]> {
  return parseExactly(
    handle.ask((wasm, id) => wasm.toolset_express(id, server, name, post(wasm, args))),
  );
}

function result(
  handle: Handle,
  server: string | undefined,
  name: string,
  reply: unknown,
): CallToolResult {
  const bytes = reply instanceof ArrayBuffer ? new Uint8Array(reply) : reply;
  if (bytes instanceof Uint8Array) {
    return parseKeepingDigits(
      handle.ask((wasm, id) => wasm.toolset_binary_result(id, server, name, bytes)),
    );
  }
  const json = stringify(plainReply(reply), "the reply");
  return parseKeepingDigits(
    handle.ask((wasm, id) => wasm.toolset_result(id, server, name, post(wasm, json))),
  );
}

function checkHeaders(handle: Handle, name: string, args: string, headers: string[]): HeaderCheck {
  return JSON.parse(
    handle.ask((wasm, id) => wasm.toolset_check_headers(id, name, post(wasm, args), headers)),
  );
}

function toolName(name: string): string {
  return text(name, "the tool's name");
}

function serverName(on: OnServer | undefined): string | undefined {
  if (typeof on === "string") {
    throw new ToolshapeError("invalid-option", "give the server's name as `{ server }`");
  }
  return on?.server === undefined ? undefined : text(on.server, "the server's name");
}

export function argumentsText(args: Arguments | undefined): string {
  if (typeof args === "string") return args;
  if (args === undefined) return "{}";
  const json = stringify(args, "the arguments");
  // A model's 1e999 is Infinity once parsed. It is refused as the text would be, not taken for null.
  return json.includes("null") && holdsNonFinite(args) ? "1e999" : json;
}
