// HTTP requests to one remote server. Node's `fetch` does not say when a request has left, gives up
// on a response that is silent for five minutes, and on Node 20 cannot use a forward proxy.

import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { Socket } from "node:net";
import { finished, PassThrough, pipeline, type Readable } from "node:stream";
import tls from "node:tls";
import { createGunzip } from "node:zlib";
import { version } from "../version.js";
import { authorityOf, isSecure } from "./addresses.js";
import { type ForwardProxy, forwardProxyFor } from "./forward-proxy.js";

const CONNECT_TIMEOUT_MS = 10_000;
/** Below the five seconds after which many servers close an idle connection themselves. */
const IDLE_TIMEOUT_MS = 4000;
/** TCP probes then find a stream whose server has vanished without closing it. */
const PROBE_AFTER_MS = 30_000;
export const MAX_REDIRECTS = 5;

export interface HttpRequest {
  method: string;
  headers: Headers;
  body?: string | Uint8Array | undefined;
  signal?: AbortSignal | undefined;
  /** Called when the whole request has left. Until then the server cannot have acted on it. */
  onSent?: (() => void) | undefined;
}

export class HttpClient {
  readonly #url: URL;
  readonly #agent: http.Agent;

  constructor(url: URL) {
    this.#url = url;
    const { Agent } = isSecure(url) ? https : http;
    this.#agent = new Agent({ keepAlive: true, timeout: IDLE_TIMEOUT_MS });
    const proxy = forwardProxyFor(url);
    if (proxy !== undefined) Object.assign(this.#agent, { createConnection: tunnel(proxy, url) });
  }

  /** Sends the request once. A redirect is a response like any other. */
  send(request: HttpRequest): Promise<Response> {
    return this.sendTo(this.#url, request);
  }

  /** Follows a redirect that keeps the method and the origin, so the headers reach no other. */
  async sendWithinOrigin(request: HttpRequest): Promise<Response> {
    let url = this.#url;
    for (let followed = 0; ; followed++) {
      const response = await this.sendTo(url, request);
      const next = redirectTarget(url, request.method, response);
      if (next?.origin !== this.#url.origin || followed === MAX_REDIRECTS) return response;
      await response.body?.cancel();
      url = next;
    }
  }

  /** As `send`, for any URL of the same origin. */
  async sendTo(
    url: URL,
    { method, headers, body, signal, onSent }: HttpRequest,
  ): Promise<Response> {
    signal?.throwIfAborted();
    const defaults = { "user-agent": `toolshape/${version}`, "accept-encoding": "gzip" };
    // Node leaves it out under DELETE and GET, and the server would read the body as a request.
    const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
    const request = (isSecure(url) ? https : http).request(url, {
      method,
      headers: { ...defaults, ...length, ...Object.fromEntries(headers) },
      agent: this.#agent,
    });
    const abort = (): void => void request.destroy(new Error("the request was given up"));
    signal?.addEventListener("abort", abort);
    request.once("close", () => signal?.removeEventListener("abort", abort));
    request.once("socket", (socket) => watchConnection(request, socket));
    // A later error reaches the reader of the body.
    request.on("error", () => {});
    request.end(body, () => request.destroyed || onSent?.());
    const [incoming] = await once(request, "response");
    return responseOf(incoming, method);
  }
}

/** The body, unless it has more than `maxBytes`. */
export async function readBody(response: Response, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function watchConnection(request: http.ClientRequest, socket: Socket): void {
  socket.setKeepAlive(true, PROBE_AFTER_MS);
  const isTls = socket instanceof tls.TLSSocket;
  if (request.reusedSocket || !(isTls || socket.connecting)) return;
  const giveUp = (): unknown => request.destroy(new Error("connecting timed out"));
  const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
  socket.once(isTls ? "secureConnect" : "connect", () => clearTimeout(timer));
  request.once("close", () => clearTimeout(timer));
}

function responseOf(incoming: http.IncomingMessage, method: string): Response {
  const status = incoming.statusCode ?? 0;
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(incoming.headersDistinct)) {
    for (const value of values) headers.append(name, value);
  }
  if (method === "HEAD" || [204, 205, 304].includes(status)) {
    incoming.resume();
    return new Response(null, { status, headers });
  }
  const isCompressed = headers.get("content-encoding") === "gzip";
  const body = isCompressed ? pipeline(incoming, createGunzip(), () => {}) : incoming;
  return new Response(streamOf(body), { status, headers });
}

/** Unlike `Readable.toWeb`, it hands over what has arrived before it reports a broken connection. */
function streamOf(body: Readable): ReadableStream<Uint8Array> {
  const arrived = new PassThrough();
  let failure: Error | null | undefined;
  body.pipe(arrived, { end: false });
  finished(body, (error) => {
    failure = error;
    arrived.end();
  });
  const chunks = arrived[Symbol.asyncIterator]();
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (!done) controller.enqueue(value);
        else if (failure) controller.error(failure);
        else controller.close();
      },
      cancel: () => void body.destroy(),
    },
    { highWaterMark: 0 },
  );
}

function redirectTarget(from: URL, method: string, { status, headers }: Response): URL | undefined {
  const statuses = method === "GET" ? [301, 302, 303, 307, 308] : [307, 308];
  const location = statuses.includes(status) ? headers.get("location") : null;
  return location && URL.canParse(location, from.href) ? new URL(location, from) : undefined;
}

type Connect = (options: object, done: (error: unknown, socket?: Socket) => void) => void;

/** An agent's `createConnection` that asks the proxy for a tunnel. */
function tunnel({ authority, credentials }: ForwardProxy, url: URL): Connect {
  const path = authorityOf(url);
  const basic = credentials && `Basic ${Buffer.from(credentials).toString("base64")}`;
  const headers = { host: path, ...(basic && { "proxy-authorization": basic }) };
  async function connect(options: object): Promise<Socket> {
    const request = http.request(`http://${authority}`, {
      method: "CONNECT",
      path,
      headers,
      agent: false,
      timeout: CONNECT_TIMEOUT_MS,
    });
    request.once("timeout", () => request.destroy(new Error("the forward proxy timed out")));
    const [{ statusCode }, socket] = await once(request.end(), "connect");
    socket.setTimeout(0);
    if (statusCode === 200) return isSecure(url) ? tls.connect({ ...options, socket }) : socket;
    socket.destroy();
    throw new Error(`the forward proxy ${authority} answered with HTTP ${statusCode}`);
  }
  return (options, done) => void connect(options).then((socket) => done(null, socket), done);
}
