// Carries one connection's messages through a filter, each with its context, such as who sent it.

import { ToolshapeError } from "../error.js";
import type { Delivery, Filter, FilterOutcome } from "../filter.js";
import type { HeadersLike } from "../headers.js";
import { type Hooks, report } from "./options.js";
import { errorResponse, type Id, INTERNAL_ERROR, peek, reasonOf } from "./rpc.js";

/** Settles once the message has left, where that takes time. */
export type Sent = Promise<void> | undefined;

/** Where a relay's messages go. `headers` is given only with a message that the filter wrote. */
export interface Ends<Message, Context> {
  toServer(message: Message, context?: Context, headers?: Record<string, string>): Sent;
  toClient(message: Message, context?: Context): Sent;
  /** The context for a request of the filter's own, from that of the request which waits for it. */
  borrow?(context: Context | undefined): Context | undefined;
}

type Side = Delivery<unknown>["to"];

/** A message that the filter holds, and the promise that its sender was given. */
interface Sender<Message, Context> {
  message: Message;
  context: Context | undefined;
  resolve(sent: Sent): void;
  reject(error: unknown): void;
}

export class Relay<Message extends string | object, Context = undefined> {
  readonly #filter: Filter;
  readonly #ends: Ends<Message, Context>;
  readonly #hooks: Hooks;
  /** By the filter's ticket. */
  readonly #senders = new Map<number, Sender<Message, Context>>();

  constructor(filter: Filter, ends: Ends<Message, Context>, hooks: Hooks) {
    this.#filter = filter;
    this.#ends = ends;
    this.#hooks = hooks;
  }

  /** For a message that is held, the promise settles when it is forwarded, answered or cancelled. */
  clientSent(message: Message, context?: Context, headers?: HeadersLike): Sent {
    let outcome: FilterOutcome<Message> | null;
    try {
      outcome = this.#filter.clientSent(message, headers && { headers }) as typeof outcome;
    } catch (error) {
      return this.#fail(message, "server", error);
    }
    if (outcome === null) return this.#ends.toServer(message, context);
    const { held } = outcome;
    if (held === undefined) return this.#deliver(outcome, "server", context);
    return new Promise((resolve, reject) => {
      this.#senders.set(held, { message, context, resolve, reject });
      this.#deliver(outcome);
    });
  }

  serverSent(message: Message, context?: Context): Sent {
    let outcome: FilterOutcome<Message> | null;
    try {
      outcome = this.#filter.serverSent(message) as typeof outcome;
    } catch (error) {
      return this.#fail(message, "client", error);
    }
    if (outcome === null) return this.#ends.toClient(message, context);
    return this.#deliver(outcome, "client", context);
  }

  /** Gives up a request that was cancelled without a message, or that could not be sent. */
  cancel(id: Id): void {
    this.#deliver(this.#filter.cancel<Message>(id));
  }

  get isHolding(): boolean {
    return this.#senders.size > 0;
  }

  close(): void {
    for (const sender of this.#senders.values()) sender.resolve(undefined);
    this.#senders.clear();
    this.#filter.close();
  }

  /** The outcome takes the place of a message that was going `to` one side with `context`. */
  #deliver(outcome: FilterOutcome<Message>, to?: Side, context?: Context): Sent {
    report(outcome, this.#hooks);
    const released = new Set(outcome.released);
    let sent: Sent;
    for (const delivery of outcome.deliveries) {
      const { ticket } = delivery;
      if (ticket === undefined) {
        const next = this.#send(delivery, delivery.to === to ? context : undefined);
        sent = sent ? Promise.all([sent, next]).then(() => {}) : next;
      } else {
        this.#sendHeld(delivery, ticket, released.has(ticket));
      }
    }
    for (const ticket of released) this.#release(ticket, undefined);
    return sent;
  }

  #sendHeld(delivery: Delivery<Message>, ticket: number, isLast: boolean): void {
    const sender = this.#senders.get(ticket);
    if (sender === undefined) return;
    let context = delivery.to === "server" ? sender.context : undefined;
    if (delivery.isOwnRequest) context = this.#ends.borrow?.(context) ?? context;
    const sent = this.#send(delivery, context);
    if (isLast) {
      this.#release(ticket, sent);
      return;
    }
    // The held request fails as it would have if it had been sent itself.
    sent?.catch((error) => {
      sender.reject(error);
      if (this.#senders.has(ticket)) this.cancel(peek(sender.message).id as Id);
    });
  }

  #send({ to, message, headers }: Delivery<Message>, context: Context | undefined): Sent {
    if (to === "client") return this.#ends.toClient(message, context);
    return this.#ends.toServer(message, context, headers);
  }

  #release(ticket: number, sent: Sent): void {
    this.#senders.get(ticket)?.resolve(sent);
    this.#senders.delete(ticket);
  }

  /** Sees that nobody waits for ever because the filter failed on `message`. */
  #fail(message: Message, to: Side, error: unknown): Sent {
    if (error instanceof ToolshapeError && error.kind === "internal") {
      // The filter has started anew, and knows nothing of what it held.
      for (const [ticket, sender] of [...this.#senders]) {
        this.#release(ticket, this.#sendFailure(sender.message, "server", error));
      }
    }
    return this.#sendFailure(message, to, error);
  }

  /** A request is answered with the error, and a response is replaced by it. */
  #sendFailure(message: Message, to: Side, error: unknown): Sent {
    const { id, method } = peek(message);
    if (id === undefined) return undefined;
    const response = errorResponse(id, INTERNAL_ERROR, reasonOf(error));
    const failure = (typeof message === "string" ? JSON.stringify(response) : response) as Message;
    const isForClient = (to === "client") === (method === undefined);
    return isForClient ? this.#ends.toClient(failure) : this.#ends.toServer(failure);
  }
}
