// The requests of one session with a Streamable HTTP server. Some servers give it no id.

import { randomUUID } from "node:crypto";
import { INITIALIZE, peek, type RpcMessage } from "../../../mcp/rpc.js";
import type { HttpClient, HttpRequest } from "../../network/http-client.js";
import type { Remote } from "../../network/remote.js";
import { isResponse } from "../messages.js";
import { MessageStream } from "./event-stream.js";
import { headersRepeating } from "./request-headers.js";

const SESSION_ID = "mcp-session-id";
const METHOD_NOT_FOUND = -32601;
/** For requests of the proxy's own, which the client's messages wait for. */
const OWN_REQUEST_MS = 30_000;

type PostOptions = Pick<HttpRequest, "signal" | "onSent"> & {
  headers?: Record<string, string> | undefined;
};

export class Session {
  /** The result of `initialize`, once there is one. */
  offer: RpcMessage["result"];
  readonly remote: Remote;
  readonly #http: HttpClient;
  /** Takes what the server sends beside its answer to a request of the proxy's own. */
  readonly #receive: (message: string) => void;
  readonly #abandoned = new AbortController();
  #id: string | undefined;

  constructor(remote: Remote, http: HttpClient, receive: (message: string) => void) {
    this.remote = remote;
    this.#http = http;
    this.#receive = receive;
  }

  /** Aborts when the proxy stops using the session. */
  get abandoned(): AbortSignal {
    return this.#abandoned.signal;
  }

  /** `message` is `text`, parsed. The text is what is sent, so numbers keep their digits. */
  async post(text: string, message: RpcMessage, options: PostOptions): Promise<Response> {
    const headers = this.#headers({
      ...options.headers,
      ...headersRepeating(message),
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    });
    const request = { ...options, method: "POST", headers, body: text };
    const response = await this.#http.sendWithinOrigin(request);
    if (message.method === INITIALIZE && response.ok) {
      this.#id = response.headers.get(SESSION_ID) || undefined;
    }
    return response;
  }

  openStream({ lastEventId }: MessageStream, signal: AbortSignal): Promise<Response> {
    const headers = this.#headers({
      accept: "text/event-stream",
      ...(lastEventId !== undefined && { "last-event-id": lastEventId }),
    });
    return this.#http.sendWithinOrigin({ method: "GET", headers, signal });
  }

  /** Sends a notification of the proxy's own. */
  async notify(method: string): Promise<void> {
    const response = await this.#postOwn({ jsonrpc: "2.0", method });
    await response.text();
  }

  /** Sends a request of the proxy's own. The client never sees the answer. */
  async ask({ method = "", params }: RpcMessage): Promise<[Response, RpcMessage | undefined]> {
    const id = `toolshape-${randomUUID()}`;
    const response = await this.#postOwn({ jsonrpc: "2.0", id, method, ...(params && { params }) });
    for await (const text of new MessageStream().read(response)) {
      const message = peek(text);
      if (!response.ok || (isResponse(message) && message.id === id)) return [response, message];
      if (message.method !== undefined) this.#receive(text);
    }
    return [response, undefined];
  }

  /** The specification has a server say 404 for a session that it does not know. Many say 400. */
  mayBeLost({ status }: Response): boolean {
    return this.#id !== undefined && (status === 404 || status === 400);
  }

  /** Both statuses have other causes too, but none that would also refuse a ping. */
  async isLost(): Promise<boolean> {
    const [response, answer] = await this.ask({ method: "ping" });
    return this.mayBeLost(response) && answer?.error?.code !== METHOD_NOT_FOUND;
  }

  abandon(): void {
    this.#abandoned.abort();
  }

  /** Tells the server that the session is over. */
  async end(): Promise<void> {
    this.abandon();
    if (this.#id === undefined) return;
    await this.#http.sendWithinOrigin({ method: "DELETE", headers: this.#headers({}) });
  }

  #postOwn(message: RpcMessage): Promise<Response> {
    const timeUp = new AbortController();
    setTimeout(() => timeUp.abort(), OWN_REQUEST_MS).unref();
    return this.post(JSON.stringify(message), message, { signal: timeUp.signal });
  }

  #headers(own: Record<string, string>): Headers {
    const headers = new Headers(this.remote.headers);
    const revision = this.offer?.protocolVersion;
    if (this.#id !== undefined) headers.set(SESSION_ID, this.#id);
    if (typeof revision === "string") headers.set("mcp-protocol-version", revision);
    for (const [name, value] of Object.entries(own)) headers.set(name, value);
    return headers;
  }
}
