// The adapter for a transport: the one seam that both versions of the SDK have, on both sides.

import type { Filter } from "../filter.js";
import type { HeadersLike } from "../headers.js";
import { type AdapterOptions, openFilter } from "./options.js";
import { Relay, type Sent } from "./relay.js";
import { CALL, CANCELLED, type Id, INITIALIZE, LIST, type RpcMessage } from "./rpc.js";
import { ScopeGuard, type ScopeResolver } from "./scopes.js";
import { sharedValidators, validatorOfList } from "./validator.js";

/** A transport of either SDK. */
export interface Transport {
  start(): Promise<void>;
  send(message: never, options?: never): Promise<void>;
  close(): Promise<void>;
}

/** The second argument of `send` and of `onmessage`, as far as it is read here. */
interface Context {
  headers?: Record<string, string> | undefined;
  requestSignal?: AbortSignal | undefined;
  authInfo?: unknown;
  /** The HTTP request in v2, and its headers in v1. */
  request?: { headers: HeadersLike };
  requestInfo?: { headers: HeadersLike };
}

interface Wire {
  send(message: RpcMessage, options?: Context): Promise<void>;
  onmessage?: ((message: RpcMessage, extra?: Context) => void) | undefined;
  onclose?: (() => void) | undefined;
  onerror?: ((error: unknown) => void) | undefined;
  setScopeChallengeResolver?(resolver: ScopeResolver): void;
}

/** The first of these to pass shows which side the transport is on. Nothing before it matters. */
const CLIENT_METHODS: unknown[] = [INITIALIZE, LIST, CALL];

/**
 * A `Proxy`, because both SDKs and their users reach past the interface: for `handleRequest`,
 * `finishAuth` or `pid`, for the class, and for members under symbols.
 */
export function wrapTransport<T extends Transport>(
  transport: T,
  options: AdapterOptions<string>,
): T {
  const wire = transport as unknown as Wire;
  const adapter = new Adapter(wire, options);
  const replaced: Record<PropertyKey, unknown> = Object.create(null);
  replaced.send = adapter.send;
  if (wire.setScopeChallengeResolver) replaced.setScopeChallengeResolver = adapter.guardScopes;

  return new Proxy(transport, {
    get(_, key) {
      if (key in replaced) return replaced[key];
      if (key === "onmessage" || key === "onclose") return adapter.handler(key);
      const member = Reflect.get(transport, key);
      // A method that ran on the proxy would hand messages straight to the SDK's `onmessage`.
      const isMethod = typeof member === "function" && key !== "constructor" && key !== "onerror";
      return isMethod ? member.bind(transport) : member;
    },
    set(_, key, value) {
      if (key in replaced) replaced[key] = value;
      else if (key === "onmessage" || key === "onclose") adapter.setHandler(key, value);
      else return Reflect.set(transport, key, value);
      return true;
    },
  });
}

type Handlers = Pick<Wire, "onmessage" | "onclose">;

class Adapter {
  readonly #wire: Wire;
  readonly #options: AdapterOptions<string>;
  /** What the SDK has set. Until it does, the transport keeps its own, and may queue messages. */
  readonly #handlers: Handlers = {};
  #filter: Filter | undefined;
  #relay: Relay<RpcMessage, Context> | undefined;
  #isOnClient = false;
  #scopes: ScopeGuard | undefined;
  /** Set while a call's scopes are being checked. Later messages wait for it. */
  #scopeCheck: Sent;
  /** The ids of the `tools/list` requests that a server on this side has yet to answer. */
  readonly #lists = new Set<RpcMessage["id"]>();

  constructor(wire: Wire, options: AdapterOptions<string>) {
    this.#wire = wire;
    this.#options = options;
    this.#filter = openFilter(options);
  }

  handler(key: keyof Handlers): Handlers[keyof Handlers] {
    return key in this.#handlers ? this.#handlers[key] : this.#wire[key];
  }

  setHandler(key: keyof Handlers, handler: unknown): void {
    Object.assign(this.#handlers, { [key]: handler });
    if (key === "onmessage") this.#wire.onmessage = this.#receive;
    else this.#wire.onclose = this.#closed;
  }

  readonly send = (message: RpcMessage, options?: Context): Promise<void> => {
    const relay = this.#relay ?? this.#begin(message, true);
    if (relay === undefined) return this.#wire.send(message, options);
    if (!this.#isOnClient) {
      if (message.method === undefined && this.#lists.delete(message.id)) this.#noteList(message);
      return relay.serverSent(message, options) ?? Promise.resolve();
    }

    const sent = relay.clientSent(message, options) ?? Promise.resolve();
    const { id, method } = message;
    if (method !== undefined && id !== undefined && (method === LIST || relay.isHolding)) {
      // The filter would wait for ever, since neither of these ends sends it a message.
      const cancel = (): void => this.#relay?.cancel(id as Id);
      options?.requestSignal?.addEventListener("abort", cancel, { once: true });
      sent.catch(cancel);
    }
    return sent;
  };

  readonly guardScopes = (resolver: ScopeResolver): void => {
    this.#scopes = new ScopeGuard(resolver, () => this.#openFilter());
    this.#wire.setScopeChallengeResolver?.(this.#scopes.resolve);
  };

  readonly #receive = (message: RpcMessage, extra?: Context): void => {
    const relay = this.#relay ?? this.#begin(message, false);
    let sent: Sent;
    if (relay === undefined) this.#handOver(message, extra);
    else if (this.#isOnClient) sent = relay.serverSent(message, extra);
    else sent = relay.clientSent(message, extra, (extra?.request ?? extra?.requestInfo)?.headers);
    sent?.catch((error) => this.#wire.onerror?.(error));
  };

  /** Some transports can be started again, and then begin with a new filter. */
  readonly #closed = (): void => {
    (this.#relay ?? this.#filter)?.close();
    this.#relay = this.#filter = undefined;
    this.#lists.clear();
    this.#handlers.onclose?.();
  };

  #openFilter(): Filter {
    this.#filter ??= openFilter(this.#options);
    return this.#filter;
  }

  #noteList({ result }: RpcMessage): void {
    if (!Array.isArray(result?.tools)) return;
    const validator = validatorOfList(result.tools);
    this.#filter?.setServerValidator(validator);
    if (this.#options.filter) sharedValidators.set(this.#options.filter, validator);
  }

  #begin(message: RpcMessage, isOutgoing: boolean): Relay<RpcMessage, Context> | undefined {
    if (!CLIENT_METHODS.includes(message?.method)) return undefined;
    this.#isOnClient = isOutgoing;
    if (!isOutgoing) {
      const { filter } = this.#options;
      this.#openFilter().setServerValidator((filter && sharedValidators.get(filter)) ?? "absent");
    }
    const ends = isOutgoing
      ? {
          toServer: this.#transmit,
          toClient: this.#handOver,
          // The rest belongs to that one request, such as its signal and its resumption token.
          borrow: (context?: Context): Context => ({ headers: context?.headers }),
        }
      : { toServer: this.#handToServer, toClient: this.#transmit };
    this.#relay = new Relay<RpcMessage, Context>(this.#openFilter(), ends, this.#options);
    return this.#relay;
  }

  readonly #transmit = (
    message: RpcMessage,
    options?: Context,
    headers?: Record<string, string>,
  ): Sent => {
    if (headers === undefined) return this.#wire.send(message, options);
    return this.#wire.send(message, { ...options, headers: { ...options?.headers, ...headers } });
  };

  readonly #handOver = (message: RpcMessage, extra?: Context): undefined => {
    this.#handlers.onmessage?.(message, extra);
  };

  readonly #handToServer = (message: RpcMessage, extra?: Context, headers?: object): Sent => {
    if (message.method === LIST) this.#lists.add(message.id);
    if (message.method === CANCELLED) this.#lists.delete(message.params?.requestId);
    const isRestored = headers !== undefined && message.method === CALL;
    const scopes = isRestored ? this.#scopes : undefined;
    if (scopes === undefined && this.#scopeCheck === undefined) {
      return this.#handOver(message, extra);
    }
    const refusal = scopes?.refusal(message, extra?.authInfo);
    const turn = Promise.all([refusal, this.#scopeCheck]).then(([refusal]) => refusal);
    const check = turn.then(() => {
      if (this.#scopeCheck === check) this.#scopeCheck = undefined;
    });
    this.#scopeCheck = check;
    return turn.then((refusal) => (refusal ? this.send(refusal) : this.#handOver(message, extra)));
  };
}
