// v2's HTTP transport asks for a tool's `scopeChallenge` before it hands the call on, by the name
// that the client wrote. Left alone, it would find none for a tool that was renamed.

import type { Filter } from "../filter.js";
import { CALL, errorResponse, INTERNAL_ERROR, INVALID_REQUEST, type RpcMessage } from "./rpc.js";

type Challenge = { scopes: readonly string[] } | undefined;

export type ScopeResolver = (context: {
  request: RpcMessage;
  authInfo?: unknown;
}) => Challenge | Promise<Challenge>;

export class ScopeGuard {
  readonly #resolver: ScopeResolver;
  readonly #filter: () => Filter;

  constructor(resolver: ScopeResolver, filter: () => Filter) {
    this.#resolver = resolver;
    this.#filter = filter;
  }

  /** Asks about the call as the server will get it, if the filter knows the tool by now. */
  readonly resolve: ScopeResolver = (context) => {
    if (context.request.method !== CALL) return this.#resolver(context);
    const trial = this.#filter().fork();
    try {
      const message = trial.clientSent(context.request)?.deliveries[0]?.message;
      return this.#resolver(message?.method === CALL ? { ...context, request: message } : context);
    } finally {
      trial.close();
    }
  };

  /** The answer to a restored call that lacks a scope. It is too late then for the status 403. */
  async refusal(request: RpcMessage, authInfo: unknown): Promise<RpcMessage | undefined> {
    try {
      const challenge = await this.#resolver({ request, authInfo });
      const message = `insufficient_scope: this tool needs ${challenge?.scopes.join(" ")}`;
      return challenge && errorResponse(request.id, INVALID_REQUEST, message);
    } catch {
      return errorResponse(request.id, INTERNAL_ERROR, "the tool's scopes could not be checked");
    }
  }
}
