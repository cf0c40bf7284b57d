// Carries one connection's messages through a filter, each with its context, such as who sent it.

import type { Delivery, Filter, FilterOutcome } from "../filter.js";
import type { HeadersLike } from "../headers.js";
import { type Hooks, report } from "./options.js";
import {
  CANCELLED,
  errorResponse,
  type Id,
  INTERNAL_ERROR,
  peek,
  type RpcMessage,
  reasonOf,
} from "./rpc.js";

/** Settles once the message has left, where that takes time. */
export type Sent = Promise<void> | undefined;

/** Where a relay's messages go. `headers` is given only with a message that the filter wrote. */
export interface Ends<Message, Context> {
  toServer(message: Message, context?: Context, headers?: Record<string, string>): Sent;
  toClient(message: Message, context?: Context): Sent;
  /** The context for a request of the filter's own, from that of a request which waits for it. */
  borrow?(context: Context | undefined): Context | undefined;
}

/** A request that the filter keeps until it has read the server's list. */
interface Held<Context> {
  id: Id;
  context: Context | undefined;
  resolve(sent: Sent): void;
  reject(error: unknown): void;
}

export class Relay<Message extends string | object, Context = undefined> {
  readonly #filter: Filter;
  readonly #ends: Ends<Message, Context>;
  readonly #hooks: Hooks;
  /** Oldest first, which is the order that the filter releases them in. */
  readonly #held: Held<Context>[] = [];

  constructor(filter: Filter, ends: Ends<Message, Context>, hooks: Hooks) {
    this.#filter = filter;
    this.#ends = ends;
    this.#hooks = hooks;
  }

  /** For a request that is held, the promise settles when it is forwarded, answered or cancelled. */
  clientSent(message: Message, context?: Context, headers?: HeadersLike): Sent {
    let outcome: FilterOutcome<Message> | null;
    try {
      outcome = this.#filter.clientSent(message, headers && { headers }) as typeof outcome;
    } catch (error) {
      const { id, method } = peek(message);
      if (id === undefined) return undefined;
      const failure = failureLike(message, id, error);
      return method === undefined ? this.#ends.toServer(failure) : this.#ends.toClient(failure);
    }
    if (outcome === null) {
      if (this.#held.length > 0) this.#noteCancellation(peek(message));
      return this.#ends.toServer(message, context);
    }

    const { id, method } = peek(message);
    const isDealtWith = outcome.deliveries.some(
      (delivery) => delivery.to === "client" || peek(delivery.message).id === id,
    );
    if (isDealtWith || id === undefined || id === null || method === undefined) {
      return this.#deliver(outcome, { to: "server", id, context });
    }
    return new Promise((resolve, reject) => {
      this.#held.push({ id, context, resolve, reject });
      this.#deliver(outcome, { to: "server", id, context });
    });
  }

  serverSent(message: Message, context?: Context): Sent {
    let outcome: FilterOutcome<Message> | null;
    try {
      outcome = this.#filter.serverSent(message) as typeof outcome;
    } catch (error) {
      // The filter has started anew, and knows nothing of what it held.
      for (const held of this.#held.splice(0)) {
        held.resolve(this.#ends.toClient(failureLike(message, held.id, error)));
      }
      const { id, method } = peek(message);
      if (id === undefined) return undefined;
      const failure = failureLike(message, id, error);
      return method === undefined ? this.#ends.toClient(failure) : this.#ends.toServer(failure);
    }
    if (outcome === null) return this.#ends.toClient(message, context);
    return this.#deliver(outcome, { to: "client", id: peek(message).id, context });
  }

  /** Gives up a request that was cancelled without a message, or that could not be sent. */
  forget(id: Id): void {
    this.#filter.clientSent({ jsonrpc: "2.0", method: CANCELLED, params: { requestId: id } });
    this.#take(id)?.resolve(undefined);
  }

  isHolding(id: Id): boolean {
    return this.#held.some((held) => held.id === id);
  }

  close(): void {
    for (const held of this.#held.splice(0)) held.resolve(undefined);
    this.#filter.close();
  }

  /** `cause` is the message that the outcome takes the place of. */
  #deliver(
    outcome: FilterOutcome<Message>,
    cause: { to: Delivery<Message>["to"]; id: RpcMessage["id"]; context: Context | undefined },
  ): Sent {
    report(outcome, this.#hooks);
    let sent: Sent;
    for (const delivery of outcome.deliveries) {
      const { id } = peek(delivery.message);
      // Only the server's answer to the filter releases a held request.
      const held = cause.to === "client" ? this.#take(id) : undefined;
      if (held !== undefined) {
        held.resolve(this.#send(delivery, delivery.to === "server" ? held.context : undefined));
      } else if (delivery.to === "server" && id !== cause.id) {
        this.#ask(delivery);
      } else {
        const next = this.#send(delivery, delivery.to === cause.to ? cause.context : undefined);
        sent = sent ? Promise.all([sent, next]).then(() => {}) : next;
      }
    }
    return sent;
  }

  #send({ to, message, headers }: Delivery<Message>, context: Context | undefined): Sent {
    if (to === "client") return this.#ends.toClient(message, context);
    return this.#ends.toServer(message, context, headers);
  }

  /** If the filter's own request cannot be sent, the held ones fail as they would have themselves. */
  #ask(delivery: Delivery<Message>): void {
    const context = this.#held[0]?.context;
    this.#send(delivery, this.#ends.borrow?.(context) ?? context)?.catch((error) => {
      for (const held of this.#held.splice(0)) {
        this.forget(held.id);
        held.reject(error);
      }
    });
  }

  #noteCancellation({ method, params }: RpcMessage): void {
    if (method === CANCELLED) this.#take(params?.requestId)?.resolve(undefined);
  }

  #take(id: RpcMessage["id"]): Held<Context> | undefined {
    const place = this.#held.findIndex((held) => held.id === id);
    return place === -1 ? undefined : this.#held.splice(place, 1)[0];
  }
}

/** An error response, as text if `sample` is text. */
function failureLike<Message>(sample: Message, id: Id | null, error: unknown): Message {
  const failure = errorResponse(id, INTERNAL_ERROR, reasonOf(error));
  return (typeof sample === "string" ? JSON.stringify(failure) : failure) as Message;
}
