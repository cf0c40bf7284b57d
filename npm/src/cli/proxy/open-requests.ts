// Sees that each request to the server gets one answer, whatever the server does to its output.

import { CANCELLED, type RpcMessage } from "../../mcp/rpc.js";
import { MAY_HAVE_RUN } from "../network/failures.js";
import { idOfBrokenResponse, messagesIn } from "./junk.js";
import { failureAnswer, isRequest, isResponse, readMessage } from "./messages.js";

/** A message among junk may be a server's log of one that it is about to send properly. */
const PROPER_COPY_MS = 500;
/** It stays open for as long as the connection does. */
const LISTEN = "subscriptions/listen";
/** The requests that only a server makes. */
const SERVER_METHODS = /^(sampling|elicitation|roots)\//;

export class OpenRequests {
  readonly #deliver: (message: string) => void;
  readonly #toServer = new Map<RpcMessage["id"], RpcMessage>();
  readonly #toClient = new Set<RpcMessage["id"]>();
  /** Messages found among junk, which wait for a proper copy. */
  readonly #found = new Set<string>();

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
    if (message.jsonrpc === undefined) this.#searchJunk(line);
    else if (isRequest(message)) this.#toClient.add(message.id);
    else if (isResponse(message)) this.#toServer.delete(message.id);
    this.#deliver(line);
  }

  /** Call it when the server has written its last. */
  failAll(cause: string): void {
    for (const text of this.#found) this.#deliverFound(text);
    // An answer may release requests that the filter held, and the loop then meets those too.
    for (const request of this.#toServer.values()) this.serverWrote(failureAnswer(request, cause));
  }

  #searchJunk(line: string): void {
    const found = messagesIn(line);
    const broken = found.length === 0 ? this.#toServer.get(idOfBrokenResponse(line)) : undefined;
    if (broken !== undefined) {
      found.push(failureAnswer(broken, `the server's answer is not valid JSON; ${MAY_HAVE_RUN}`));
    }
    for (const text of found.filter((it) => this.#isMissing(it))) {
      this.#found.add(text);
      setTimeout(() => this.#deliverFound(text), PROPER_COPY_MS);
    }
  }

  #deliverFound(text: string): void {
    if (this.#found.delete(text) && this.#isMissing(text)) this.serverWrote(text);
  }

  /** Whether a call would hang without this message. The rest may be a log of what was received. */
  #isMissing(text: string): boolean {
    const message = readMessage(text);
    const { id, method } = message;
    if (isResponse(message)) return this.#toServer.has(id);
    return isRequest(message) && SERVER_METHODS.test(method ?? "") && !this.#toClient.has(id);
  }
}
