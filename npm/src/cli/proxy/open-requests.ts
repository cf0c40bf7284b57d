// Sees that each request to the server gets one answer, whatever the server does to its output.

import { CALL, CANCELLED, type RpcMessage } from "../../mcp/rpc.js";
import { MAY_HAVE_RUN } from "../network/failures.js";
import { IndentedObjects, idOfBrokenResponse, messagesIn } from "./junk.js";
import { failureAnswer, isRequest, isResponse, readMessage } from "./messages.js";

/** A message among junk may be a server's log of one that it is about to send properly. */
const PROPER_COPY_MS = 500;
/** It stays open for as long as the connection does. */
const LISTEN = "subscriptions/listen";
/** What only a server sends, and a client must not miss. */
const SERVER_METHODS =
  /^(sampling|elicitation|roots)\/|^notifications\/(tools|prompts|resources)\/list_changed$/;

export class OpenRequests {
  readonly #deliver: (message: string) => void;
  readonly #toServer = new Map<RpcMessage["id"], RpcMessage>();
  readonly #toClient = new Set<RpcMessage["id"]>();
  /** Messages found among junk, which wait for a proper copy. */
  readonly #found = new Map<string, string>();
  readonly #indented = new IndentedObjects();

  /** `deliver` takes each line of the server's, and what is sent in the server's place. */
  constructor(deliver: (message: string) => void) {
    this.#deliver = deliver;
  }

  get isAnswerDue(): boolean {
    return Array.from(this.#toServer.values()).some(({ method }) => method !== LISTEN);
  }

  sentToServer(text: string): void {
    const message = readMessage(text);
    if (isRequest(message)) this.#toServer.set(message.id, message);
    else if (isResponse(message)) this.#toClient.delete(message.id);
    else if (message.method === CANCELLED) this.#toServer.delete(message.params?.requestId);
  }

  serverWrote(line: string): void {
    const message = readMessage(line);
    if (message.jsonrpc === undefined) this.#searchJunk(this.#indented.closedBy(line) ?? line);
    else if (this.#found.size > 0) this.#found.delete(keyOf(message));
    if (isRequest(message)) this.#toClient.add(message.id);
    if (isResponse(message) && message.jsonrpc === "2.0") this.#toServer.delete(message.id);
    this.#deliver(line);
  }

  /** Call it when the server has written its last. */
  failAll(): void {
    for (const text of this.#found.values()) this.serverWrote(text);
    // An answer may release requests that the filter held, and the loop then meets those too.
    for (const request of this.#toServer.values()) {
      this.serverWrote(failure(request, "the server ended without an answer"));
    }
  }

  #searchJunk(line: string): void {
    const found = messagesIn(line);
    const broken = found.length === 0 ? this.#toServer.get(idOfBrokenResponse(line)) : undefined;
    if (broken !== undefined) found.push(failure(broken, "the server's answer is not valid JSON"));
    for (const text of found) {
      const message = readMessage(text);
      if (!this.#isNeeded(message)) continue;
      const key = keyOf(message);
      this.#found.set(key, text);
      setTimeout(() => this.#found.get(key) === text && this.serverWrote(text), PROPER_COPY_MS);
    }
  }

  /** Whether anything waits for this message. The rest may be a log of what the server received. */
  #isNeeded(message: RpcMessage): boolean {
    if (isResponse(message)) return this.#toServer.has(message.id);
    if (this.#toClient.has(message.id)) return false;
    // Both sides ping, and a server may wait for the answer to its own.
    if (message.method === "ping") return this.#toServer.get(message.id)?.method !== "ping";
    return SERVER_METHODS.test(message.method ?? "");
  }
}

function keyOf({ method, id }: RpcMessage): string {
  return JSON.stringify([method, id]);
}

function failure(request: RpcMessage, cause: string): string {
  return failureAnswer(request, request.method === CALL ? `${cause}; ${MAY_HAVE_RUN}` : cause);
}
