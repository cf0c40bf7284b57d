// A Streamable HTTP server behind the proxy. The SDK's transport does not serve here: it parses each
// message, which rounds long integers, and it gives a stream up after two failures.

import { PassThrough } from "node:stream";
import { CALL, CANCELLED, INITIALIZE, namesRevision, type RpcMessage } from "../../../mcp/rpc.js";
import { httpFailure, MAY_HAVE_RUN, unreachable } from "../../network/failures.js";
import { HttpClient } from "../../network/http-client.js";
import type { Remote } from "../../network/remote.js";
import { EXIT_FAULT, say } from "../../output.js";
import { failureAnswer, isRequest, isResponse, readMessage } from "../messages.js";
import type { Upstream } from "../upstream.js";
import { readUntilAnswered } from "./answer-stream.js";
import { type EndTurn, SendQueue } from "./send-queue.js";
import type { Session } from "./session.js";
import { SessionKeeper } from "./session-keeper.js";
import { INITIALIZED } from "./session-setup.js";

/** How long the server gets to hear that its session is over. */
const END_SESSION_MS = 1000;
/**
 * POSTs can overtake each other, so each waits until the server has begun to respond to the last.
 * A slow call's response may begin only with its answer, so a request gets just a head start.
 */
const HEAD_START_MS = { request: 25, other: 5000 };

/** A message on its way to the server. */
interface Outgoing {
  text: string;
  message: RpcMessage;
  headers: Record<string, string> | undefined;
  position: number;
  /** Whether the server may have acted on it. */
  mayHaveRun: boolean;
  /** Closes its POST. */
  abort: AbortController;
  /** Aborts once a request is answered or cancelled. */
  settled: AbortController;
}

/** `refusal` is the body of a response that is not OK. */
type Attempt = { session: Session; response: Response; refusal?: string };

export class HttpUpstream implements Upstream {
  readonly messages = new PassThrough({ objectMode: true });
  readonly exitCode: Promise<number>;
  readonly #remote: Remote;
  readonly #queue = new SendQueue();
  readonly #sessions: SessionKeeper;
  /** The requests that the server has yet to answer. */
  readonly #open = new Map<RpcMessage["id"], Outgoing>();
  #sentCount = 0;
  #exit: (code: number) => void = () => {};
  #isFinishing = false;
  #hasEnded = false;

  constructor(remote: Remote) {
    this.#remote = remote;
    this.exitCode = new Promise((resolve) => {
      this.#exit = resolve;
    });
    const http = new HttpClient(remote.url);
    this.#sessions = new SessionKeeper(remote, http, this.#queue, (text) => this.#receive(text));
  }

  send(text: string, headers?: Record<string, string>): undefined {
    const message = readMessage(text);
    if (message.method === CANCELLED && this.#cancel(message.params?.requestId)) return;
    const outgoing: Outgoing = {
      text,
      message,
      headers,
      position: this.#sentCount++,
      mayHaveRun: false,
      abort: new AbortController(),
      settled: new AbortController(),
    };
    if (isRequest(message)) this.#open.set(message.id, outgoing);
    this.#deliver(outgoing);
  }

  finish(): void {
    this.#isFinishing = true;
    if (this.#open.size === 0) this.#queue.turn(this.#sentCount).then(() => this.#end(0));
  }

  stop(): void {
    this.#end(0);
  }

  /** Since 2026-07-28, closing a request's stream is what cancels it. Says if that was all. */
  #cancel(id: RpcMessage["id"]): boolean {
    const request = this.#open.get(id);
    if (request === undefined) return false;
    this.#settle(request);
    if (namesRevision(request.message)) request.abort.abort();
    return request.abort.signal.aborted;
  }

  async #deliver(outgoing: Outgoing): Promise<void> {
    const { message, position, settled } = outgoing;
    // The handshake keeps its turn until it is answered, and the server may first want this response.
    const skipsQueue = isResponse(message) && this.#sessions.isStarting;
    let endTurn: EndTurn = skipsQueue ? () => {} : await this.#queue.turn(position);
    let isSessionGone = false;
    try {
      if (message.method === INITIALIZE) this.#sessions.start(settled.signal);
      let attempt = await this.#post(outgoing, endTurn);
      if (!isResponse(message) && attempt.session.mayBeLost(attempt.response)) {
        const nextTurn = this.#queue.turn(position);
        endTurn();
        endTurn = await nextTurn;
        const state = await this.#sessions.replaceIfLost(attempt.session);
        isSessionGone = state === "refused";
        if (state === "replaced" && isSafeToRepeat(outgoing, attempt)) {
          attempt = await this.#post(outgoing, endTurn);
        }
      }
      if (message.method !== INITIALIZE) endTurn();
      else settled.signal.addEventListener("abort", endTurn);
      await this.#readResponse(outgoing, attempt);
    } catch (error) {
      this.#fail(outgoing, unreachable(this.#remote, error));
    } finally {
      endTurn();
    }
    if (message.method === INITIALIZED) this.#sessions.listen();
    if (isSessionGone && !this.#hasEnded) {
      say("error: the server has ended the session, and refuses a new one");
      this.#end(EXIT_FAULT);
    }
  }

  async #post(outgoing: Outgoing, endTurn: EndTurn): Promise<Attempt> {
    const { text, message, headers, abort } = outgoing;
    if (this.#hasEnded) throw new Error("the proxy is ending");
    const session = this.#sessions.current;
    let headStart: NodeJS.Timeout | undefined;
    const onSent = (): void => {
      outgoing.mayHaveRun = true;
      clearTimeout(headStart);
      if (message.method === INITIALIZE) return;
      headStart = setTimeout(endTurn, HEAD_START_MS[isRequest(message) ? "request" : "other"]);
    };
    outgoing.mayHaveRun = false;
    const response = await session
      .post(text, message, { headers, signal: abort.signal, onSent })
      .finally(() => clearTimeout(headStart));
    if (response.ok) return { session, response };
    if (response.status < 500) outgoing.mayHaveRun = false;
    return { session, response, refusal: await response.text() };
  }

  async #readResponse(outgoing: Outgoing, { session, response, refusal }: Attempt): Promise<void> {
    const { message, settled } = outgoing;
    const receive = (text: string): void => this.#receive(text);
    if (refusal !== undefined) {
      const { id, error } = readMessage(refusal);
      if (isRequest(message) && id === message.id && error) receive(refusal);
      else this.#fail(outgoing, httpFailure(this.#remote, response, refusal));
    } else if (isRequest(message)) {
      this.#fail(outgoing, await readUntilAnswered(session, response, settled.signal, receive));
    } else if (Array.isArray(message)) {
      // A batch, whose answers are not tracked.
      await readUntilAnswered(session, response, AbortSignal.abort(), receive);
    } else {
      await response.text();
    }
  }

  /** Does nothing for a request that has its answer. */
  #fail({ message, mayHaveRun, settled }: Outgoing, cause: string): void {
    if (this.#hasEnded || settled.signal.aborted) return;
    const text = mayHaveRun && message.method === CALL ? `${cause}; ${MAY_HAVE_RUN}` : cause;
    say(`error: ${text}`);
    if (isRequest(message)) this.#receive(failureAnswer(message, text));
  }

  #receive(text: string): void {
    if (this.#hasEnded) return;
    const message = readMessage(text);
    const { secrets } = this.#remote;
    this.messages.write(
      isErrorOrLog(message) ? secrets.redactErrorJson(text) : secrets.redactDataJson(text),
    );
    const request = isResponse(message) ? this.#open.get(message.id) : undefined;
    if (request === undefined) return;
    if (message.result) this.#sessions.noteSuccess(request.message, message.result);
    this.#settle(request);
  }

  #settle({ message, settled }: Outgoing): void {
    this.#open.delete(message.id);
    settled.abort();
    if (this.#isFinishing) this.finish();
  }

  #end(exitCode: number): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.messages.end();
    const exit = (): void => this.#exit(exitCode);
    setTimeout(exit, END_SESSION_MS);
    this.#sessions.current.end().then(exit, exit);
  }
}

/** Only a message that was refused for its session has surely not run. A 400 may be for anything. */
function isSafeToRepeat({ message, settled }: Outgoing, attempt: Attempt): boolean {
  if (!isRequest(message) || settled.signal.aborted) return false;
  const isAboutSession = /session|not initiali[sz]ed/i.test(attempt.refusal ?? "");
  return attempt.response.status === 404 || isAboutSession;
}

function isErrorOrLog({ method, result, error }: RpcMessage): boolean {
  return Boolean(error) || result?.isError === true || method === "notifications/message";
}
