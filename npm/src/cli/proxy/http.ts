// A Streamable HTTP server behind the proxy. The SDK's transport keeps the session and the streams.

import { PassThrough } from "node:stream";
import { SdkHttpError } from "@modelcontextprotocol/client";
import { errorResult } from "../../mcp/register.js";
import {
  CALL,
  CANCELLED,
  errorResponse,
  type Id,
  INITIALIZE,
  INTERNAL_ERROR,
  namesRevision,
  peek,
  type RpcMessage,
} from "../../mcp/rpc.js";
import type { Remote } from "../credentials.js";
import { httpFailure, unreachable } from "../failures.js";
import { EXIT_FAULT, say } from "../output.js";
import { ExactTransport } from "./exact.js";
import type { Upstream } from "./run.js";

/** How long the server gets to hear that its session is over. */
const FAREWELL_MS = 1000;

/** A request that the server has yet to answer. */
interface Open {
  request: RpcMessage;
  abort: AbortController;
  answered: Promise<void>;
  markAnswered(): void;
}

export async function connectHttp(remote: Remote): Promise<Upstream> {
  const upstream = new HttpUpstream(remote);
  await upstream.start();
  return upstream;
}

class HttpUpstream implements Upstream {
  readonly messages = new PassThrough({ objectMode: true });
  readonly exitCode: Promise<number>;
  readonly #remote: Remote;
  readonly #transport: ExactTransport;
  readonly #open = new Map<RpcMessage["id"], Open>();
  /** POSTs may overtake each other, so each waits for the handshake and for notifications. */
  #turn: Promise<void> = Promise.resolve();
  #exit: (code: number) => void = () => {};
  #isFinishing = false;
  #hasEnded = false;

  constructor(remote: Remote) {
    this.#remote = remote;
    this.exitCode = new Promise((resolve) => {
      this.#exit = resolve;
    });
    this.#transport = new ExactTransport(remote, (text) => this.#receive(text));
  }

  start(): Promise<void> {
    return this.#transport.sdk.start();
  }

  send(text: string, headers?: Record<string, string>): undefined {
    const message = peek(text);
    const { id, method, params } = message;
    if (method === CANCELLED && this.#cancel(params?.requestId)) return;
    const open = method !== undefined && id !== undefined ? this.#await(message) : undefined;
    const posted = this.#turn.then(() => this.#post(text, open, headers));
    if (open === undefined) this.#turn = posted;
    else if (method === INITIALIZE) this.#turn = open.answered;
  }

  finish(): void {
    this.#isFinishing = true;
    if (this.#open.size === 0) this.#turn.then(() => this.#end(0));
  }

  stop(): void {
    this.#end(0);
  }

  #await(request: RpcMessage): Open {
    let markAnswered = (): void => {};
    const answered = new Promise<void>((resolve) => {
      markAnswered = resolve;
    });
    const open = { request, abort: new AbortController(), answered, markAnswered };
    this.#open.set(request.id, open);
    return open;
  }

  /** Since 2026-07-28, closing a request's stream is what cancels it. Says if that was all. */
  #cancel(id: Id | undefined): boolean {
    const open = this.#open.get(id);
    if (open === undefined) return false;
    this.#settle(open);
    if (namesRevision(open.request)) open.abort.abort();
    return open.abort.signal.aborted;
  }

  async #post(text: string, open?: Open, headers: Record<string, string> = {}): Promise<void> {
    const onEnd = (): void =>
      open && this.#fail(open, "the server's response ended without an answer");
    try {
      await this.#transport.post(text, { headers, signal: open?.abort.signal, onEnd });
    } catch (error) {
      this.#refused(open, error);
    }
  }

  #refused(open: Open | undefined, error: unknown): void {
    if (!(error instanceof SdkHttpError)) {
      this.#fail(open, unreachable(this.#remote, error));
      return;
    }
    const { status, text = "" } = error.data as { status: number; text?: string };
    const answer = peek(text);
    if (open !== undefined && answer.id === open.request.id && answer.error) this.#receive(text);
    else this.#fail(open, httpFailure(this.#remote, status, text));
    if (status === 404 && this.#transport.sdk.sessionId !== undefined) {
      // A client on stdio knows of no sessions. It starts a new one by starting the proxy again.
      say("error: the server has ended the session");
      this.#end(EXIT_FAULT);
    }
  }

  /** Answers in the server's place. A model can read a result, while an error stops at the host. */
  #fail(open: Open | undefined, cause: string): void {
    if (this.#hasEnded || (open !== undefined && this.#open.get(open.request.id) !== open)) return;
    say(`error: ${cause}`);
    if (open === undefined) return;
    const { id = null, method } = open.request;
    const revision = namesRevision(open.request) && { resultType: "complete" };
    const answer =
      method === CALL
        ? { jsonrpc: "2.0", id, result: { ...errorResult(cause), ...revision } }
        : errorResponse(id, INTERNAL_ERROR, cause);
    this.#receive(JSON.stringify(answer));
  }

  #receive(text: string): void {
    if (this.#hasEnded) return;
    const message = peek(text);
    this.messages.write(this.#remote.redactJson(text));
    const open = message.method === undefined ? this.#open.get(message.id) : undefined;
    if (open === undefined) return;
    const version = open.request.method === INITIALIZE && message.result?.protocolVersion;
    if (typeof version === "string") this.#transport.sdk.setProtocolVersion(version);
    this.#settle(open);
  }

  #settle(open: Open): void {
    this.#open.delete(open.request.id);
    open.markAnswered();
    if (this.#isFinishing) this.finish();
  }

  #end(exitCode: number): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.messages.end();
    const exit = (): void => this.#exit(exitCode);
    setTimeout(exit, FAREWELL_MS);
    this.#transport.sdk.terminateSession().then(exit, exit);
  }
}
