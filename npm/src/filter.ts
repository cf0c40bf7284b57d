// The core's MCP message filter. docs/gateways.md describes what it does with each message.

import type { FilterHandle } from "../wasm/toolshape.js";
import { engine, type Wasm } from "./engine.js";
import { ToolshapeError } from "./error.js";
import { type HeadersLike, headerPairs } from "./headers.js";
import { post } from "./inbox.js";
import { plainOptions, stringify } from "./json.js";
import type { FitOptions } from "./options.js";
import type { CallError } from "./toolset.js";
import type { Finding } from "./types.js";

export interface FilterOptions extends FitOptions {
  /**
   * Whether a client that gives its name gets the target that `targetForClient` names, in place of
   * `target`. Default: false.
   */
  targetByClient?: boolean | undefined;
}

/**
 * Sits on one MCP connection, and is given every message of both directions: as JSON text, which
 * keeps long integers whole, or parsed. `null` means: forward the message as it is. Otherwise send
 * the outcome's deliveries instead. They come in the form that the message was given in.
 */
export interface Filter {
  /** Given an HTTP request's `headers`, it checks a call's `Mcp-Param-*` headers too. */
  clientSent<Message extends string | object>(
    message: Message,
    options?: { headers?: HeadersLike | undefined },
  ): FilterOutcome<SameForm<Message>> | null;
  serverSent<Message extends string | object>(
    message: Message,
  ): FilterOutcome<SameForm<Message>> | null;
  /**
   * A filter for another connection or HTTP request to the same server. The two share fitted tools,
   * so they must be entitled to the same list. Their request ids are kept apart.
   */
  fork(): Filter;
  /** Frees its memory now, and not when it is collected. It takes no message afterwards. */
  close(): void;
}

type SameForm<Message> = Message extends string ? string : Message;

/** What takes the place of a message that is not forwarded as it is. */
export interface FilterOutcome<Message> {
  /** The messages to send, in this order. There are none for a message that is held or dropped. */
  deliveries: Delivery<Message>[];
  /** The findings of a list that was not fitted before, or why the message was dropped. */
  findings: Finding[];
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
}

/** Why a call did not reach the server. It holds none of the model's values. */
export interface RefusalReport {
  /** The name that was called. */
  tool: string;
  errors: CallError[];
}

/**
 * Makes a filter, which fits `tools/list` results, restores and validates `tools/call` requests,
 * answers the calls that it refuses, and lets everything else pass.
 *
 * @throws {ToolshapeError} If an option is unknown.
 */
export function createFilter(options: FilterOptions = {}): Filter {
  const { targetByClient = false, ...rest } = options;
  if (typeof targetByClient !== "boolean") {
    throw new ToolshapeError("invalid-option", "option `targetByClient` must be true or false");
  }
  const plain = plainOptions(rest);
  const open = (wasm: Wasm): FilterHandle => new wasm.FilterHandle(plain, targetByClient);
  return new WasmFilter(open, engine.enter(open));
}

class WasmFilter implements Filter {
  readonly #open: (wasm: Wasm) => FilterHandle;
  #handle: FilterHandle | undefined;
  #instance = engine.instanceNumber;

  constructor(open: (wasm: Wasm) => FilterHandle, handle: FilterHandle) {
    this.#open = open;
    this.#handle = handle;
  }

  clientSent<Message>(
    message: string | object,
    options?: { headers?: HeadersLike | undefined },
  ): FilterOutcome<Message> | null {
    const headers = options?.headers;
    return this.#pass(true, message, headers && headerPairs(headers).flat());
  }

  serverSent<Message>(message: string | object): FilterOutcome<Message> | null {
    return this.#pass(false, message, undefined);
  }

  fork(): Filter {
    const handle = this.#current();
    return new WasmFilter(
      this.#open,
      engine.enter(() => handle.fork()),
    );
  }

  close(): void {
    if (this.#instance === engine.instanceNumber) this.#handle?.free();
    this.#handle = undefined;
  }

  #pass<Message>(
    isFromClient: boolean,
    message: string | object,
    headers: string[] | undefined,
  ): FilterOutcome<Message> | null {
    const handle = this.#current();
    const isParsed = typeof message !== "string";
    if (isParsed && !isWatched(handle, isFromClient, message)) return null;
    const text = isParsed ? stringify(message, "the message") : message;
    const outcome = engine.enter((wasm) =>
      isFromClient
        ? handle.client_sent(post(wasm, text), isParsed, headers)
        : handle.server_sent(post(wasm, text)),
    );
    return outcome === undefined ? null : readOutcome(outcome, isParsed);
  }

  /** After a trap the filter starts anew, and learns the tools again by listing them. */
  #current(): FilterHandle {
    if (this.#handle === undefined)
      throw new ToolshapeError("invalid-input", "the filter is closed");
    if (this.#instance !== engine.instanceNumber) {
      this.#handle = engine.enter(this.#open);
      this.#instance = engine.instanceNumber;
    }
    return this.#handle;
  }
}

/** Asking first spares most messages, large results among them, from being serialised. */
function isWatched(handle: FilterHandle, isFromClient: boolean, message: object | null): boolean {
  const { jsonrpc, method } = (message ?? {}) as { jsonrpc?: unknown; method?: unknown };
  if (jsonrpc !== "2.0" || (method !== undefined && typeof method !== "string")) return true;
  // The commonest message is always watched, and asking would copy its method into wasm.
  if (isFromClient && method === "tools/call") return true;
  return engine.enter(() => handle.watches(isFromClient, method));
}

/** `answer` in `wasm/src/filter.rs` describes the text. */
function readOutcome<Message>(answer: string, isParsed: boolean): FilterOutcome<Message> {
  const outcome = answer.startsWith(">")
    ? {
        deliveries: [{ to: "server", message: answer.slice(1), headers: [], repairs: [] }],
        findings: [],
      }
    : JSON.parse(answer);
  for (const delivery of outcome.deliveries) {
    if (isParsed) delivery.message = JSON.parse(delivery.message);
    delivery.headers = delivery.headers.length === 0 ? {} : Object.fromEntries(delivery.headers);
  }
  return outcome;
}
