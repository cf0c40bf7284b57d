// The core's MCP message filter. docs/gateways.md shows how to drive it.

import type { FilterHandle } from "../wasm/toolshape.js";
import { engine, type Wasm } from "./engine.js";
import { ToolshapeError } from "./error.js";
import { type HeadersLike, headerPairs } from "./headers.js";
import { parseKeepingDigits } from "./hidden-digits.js";
import { post } from "./inbox.js";
import { holdsNonFinite, plainOptions, stringify } from "./json.js";
import { demand, FIT_OPTIONS, knownOptions, type OptionKinds } from "./option-names.js";
import type { FitOptions } from "./options.js";
import { type Ranker, rankerForCore } from "./ranker.js";
import type { CallError } from "./toolset.js";
import type { Finding } from "./types.js";

export interface FilterOptions<Given extends string = never> extends FitOptions<Given> {
  /** Chooses the target from the client's name, if it gives one. Default: false. */
  targetByClient?: boolean | undefined;
  /** Lists only three search tools. Pass `bm25` from `toolshape/search`, or your own `Ranker`. */
  search?: Ranker | undefined;
}

/**
 * Sits on one MCP connection, and is given every message of both directions: as JSON text, which
 * keeps long integers whole, or parsed. `null` means: forward the message as it is. Otherwise send
 * the outcome's deliveries instead. They come in the form that the message was given in.
 */
export interface Filter {
  clientSent<Message extends string | object>(
    message: Message,
    arrival?: Arrival,
  ): FilterOutcome<SameForm<Message>> | null;
  serverSent<Message extends string | object>(
    message: Message,
  ): FilterOutcome<SameForm<Message>> | null;
  /**
   * Gives up a request, as when its connection has gone. The outcome has the messages that waited
   * behind it, in the form of the client's last message.
   */
  cancel<Message extends string | object>(id: string | number): FilterOutcome<Message>;
  /** Says that the server's tools may have changed. The next call waits for a new list. */
  invalidate(): void;
  /** Says how the server checks arguments, for the calls from now on and for later forks. */
  setServerValidator(validator: ServerValidator): void;
  /**
   * A filter for another connection or HTTP request to the same server. The two share fitted tools,
   * so they must be entitled to the same list. Their request ids are kept apart.
   */
  fork(): Filter;
  /** Frees its memory now, and not when it is collected. It takes no message afterwards. */
  close(): void;
}

/** What the host knows of a client's message, besides its content. */
export interface Arrival {
  /** The HTTP request's headers, to have a call's `Mcp-Param-*` headers checked too. */
  headers?: HeadersLike | undefined;
  /** The time in milliseconds, by which a list's `ttlMs` runs out. Default: `Date.now()`. */
  now?: number | undefined;
}

/**
 * - `unknown`, the default: the published schema decides, except for a pattern whose verdict
 *   depends on the dialect of regular expressions.
 * - `absent`: the server may check nothing, so the published schema decides everything.
 * - `sdk`: it is an `McpServer` of the TypeScript SDK. It gets each call once restored, and a
 *   repaired call only after it has refused that.
 */
export type ServerValidator = "unknown" | "absent" | "sdk";

type SameForm<Message> = Message extends string ? string : Message;

/** What takes the place of a message that is not forwarded as it is. */
export interface FilterOutcome<Message> {
  /** The messages to send, in this order. There are none for a message that is held or dropped. */
  deliveries: Delivery<Message>[];
  /** The findings of a new list or of a fitted result, or why the message was dropped. */
  findings: Finding[];
  /** The ticket of the message that was just given, if the filter holds it. */
  held?: number;
  /** The tickets of messages that it holds no longer: they are forwarded, answered or cancelled. */
  released?: number[];
}

/** One message to send. */
export interface Delivery<Message> {
  to: "client" | "server";
  message: Message;
  /**
   * HTTP headers to set on a request to the server, over those that the client sent: `Mcp-Param-*`
   * and, since revision 2026-07-28, `Mcp-Method` and `Mcp-Name`.
   */
  headers: Record<string, string>;
  /** What was repaired in the call that `message` forwards. */
  repairs: Finding[];
  /** Why the call that `message` answers did not reach the server. */
  refusal?: RefusalReport;
  /** The HTTP status for an answer to the client, where it is not 200. */
  status?: number;
  /** The held message that this forwards or answers, or for which it asks for the list. */
  ticket?: number;
  /** Set on a request of the filter's own. Its response is for the filter alone. */
  isOwnRequest?: true;
}

/** Why a call did not reach the server. It holds none of the model's values. */
export interface RefusalReport {
  /** The name that was called. */
  tool: string;
  errors: CallError[];
}

export const FILTER_OPTIONS: OptionKinds<FilterOptions> = {
  ...FIT_OPTIONS,
  targetByClient: "other",
  search: "other",
};

const ARRIVAL: OptionKinds<Arrival> = {
  headers: "other",
  now: "other",
};

/**
 * Makes a filter, which fits `tools/list` results, restores and validates `tools/call` requests,
 * answers the calls that it refuses, fits the results of the others, and lets everything else pass.
 *
 * @throws {ToolshapeError} If an option is unknown.
 */
export function createFilter<Given extends string = never>(
  options: FilterOptions<Given> = {},
): Filter {
  const { targetByClient = false, search, ...rest } = knownOptions(options, FILTER_OPTIONS);
  demand(typeof targetByClient === "boolean", "targetByClient", "true or false");
  const plain = plainOptions(rest);
  const ranker = search === undefined ? undefined : rankerForCore(search);
  const open = (wasm: Wasm): FilterHandle => new wasm.FilterHandle(plain, targetByClient, ranker);
  return new WasmFilter(open, engine.enter(open));
}

class WasmFilter implements Filter {
  readonly #open: (wasm: Wasm) => FilterHandle;
  #handle: FilterHandle | undefined;
  #instance = engine.instanceNumber;
  #validator: ServerValidator | undefined;
  #isClientParsed = false;

  constructor(open: (wasm: Wasm) => FilterHandle, handle: FilterHandle) {
    this.#open = open;
    this.#handle = handle;
  }

  clientSent<Message>(message: string | object, arrival?: Arrival): FilterOutcome<Message> | null {
    const handle = this.#current();
    if (arrival !== undefined) knownOptions(arrival, ARRIVAL);
    const isParsed = typeof message !== "string";
    this.#isClientParsed = isParsed;
    if (isParsed && !isWatched(handle, true, message)) return null;
    const text = isParsed ? clientText(message) : message;
    const headers = arrival?.headers && headerPairs(arrival.headers).flat();
    const now = Number(arrival?.now ?? Date.now());
    const outcome = engine.enter((wasm) =>
      handle.client_sent(post(wasm, text), now, isParsed, headers),
    );
    return outcome === undefined ? null : readOutcome(outcome, isParsed);
  }

  serverSent<Message>(message: string | object): FilterOutcome<Message> | null {
    const handle = this.#current();
    const isParsed = typeof message !== "string";
    if (isParsed && !isWatched(handle, false, message)) return null;
    const text = isParsed ? stringify(message, "the message") : message;
    const outcome = engine.enter((wasm) => handle.server_sent(post(wasm, text)));
    return outcome === undefined ? null : readOutcome(outcome, isParsed);
  }

  cancel<Message>(id: string | number): FilterOutcome<Message> {
    const [handle, text] = [this.#current(), stringify(id, "the id")];
    const outcome = engine.enter(() => handle.cancel(text));
    return readOutcome(outcome, this.#isClientParsed);
  }

  invalidate(): void {
    const handle = this.#current();
    engine.enter(() => handle.invalidate());
  }

  setServerValidator(validator: ServerValidator): void {
    const handle = this.#current();
    engine.enter(() => handle.set_server_validator(validator));
    this.#validator = validator;
  }

  fork(): Filter {
    const handle = this.#current();
    const forked = engine.enter(() => handle.fork());
    const fork = new WasmFilter(this.#open, forked);
    fork.#validator = this.#validator;
    return fork;
  }

  close(): void {
    if (this.#instance === engine.instanceNumber) this.#handle?.free();
    this.#handle = undefined;
  }

  /** After a trap the filter starts anew, and learns the tools again by listing them. */
  #current(): FilterHandle {
    if (this.#handle === undefined)
      throw new ToolshapeError("invalid-input", "the filter is closed");
    if (this.#instance !== engine.instanceNumber) {
      this.#handle = engine.enter(this.#open);
      this.#instance = engine.instanceNumber;
      if (this.#validator !== undefined) this.setServerValidator(this.#validator);
    }
    return this.#handle;
  }
}

/** Asking first spares most messages from being serialised. */
function isWatched(handle: FilterHandle, isFromClient: boolean, message: object | null): boolean {
  const { jsonrpc, method } = (message ?? {}) as { jsonrpc?: unknown; method?: unknown };
  if (jsonrpc !== "2.0" || (method !== undefined && typeof method !== "string")) return true;
  // The commonest message is always watched, and asking would copy its method into wasm.
  if (isFromClient && method === "tools/call") return true;
  return engine.enter(() => handle.watches(isFromClient, method));
}

/** A model's 1e999 is Infinity once parsed. It is judged as the text would be, not as null. */
function clientText(message: object): string {
  const text = stringify(message, "the message");
  if (!text.includes("null") || !holdsNonFinite(message)) return text;
  const mark = (_key: string, value: unknown): unknown =>
    typeof value === "number" && !Number.isFinite(value) ? NON_FINITE : value;
  return JSON.stringify(message, mark).replaceAll(JSON.stringify(NON_FINITE), "1e999");
}

const NON_FINITE = "\0a number that is not finite";

function readOutcome<Message>(json: string, isParsed: boolean): FilterOutcome<Message> {
  const outcome = JSON.parse(json);
  for (const delivery of outcome.deliveries) {
    // The core has refused a call whose integers a number would change.
    const parse = delivery.to === "client" ? parseKeepingDigits : JSON.parse;
    if (isParsed) delivery.message = parse(delivery.message);
    delivery.headers = delivery.headers.length === 0 ? {} : Object.fromEntries(delivery.headers);
  }
  return outcome;
}
