// Keeps the proxy in a session. A client on stdio knows of none, so when the server has lost one,
// as it does in a restart, the proxy starts the next.

import { INITIALIZE, type RpcMessage } from "../../../mcp/rpc.js";
import type { HttpClient } from "../../network/http-client.js";
import type { Remote } from "../../network/remote.js";
import { say } from "../../output.js";
import { listen } from "./listener.js";
import type { SendQueue } from "./send-queue.js";
import { Session } from "./session.js";
import { SessionSetup } from "./session-setup.js";

/** With `refused`, the session is lost and the server takes no other. `unknown` is an outage. */
export type SessionState = "alive" | "replaced" | "refused" | "unknown";

const BEFORE_ALL_MESSAGES = -1;

type Capabilities = Record<string, { listChanged?: boolean } | undefined>;

export class SessionKeeper {
  /** The session to send in. */
  current: Session;
  /** Whether `current` is in its handshake. */
  isStarting = false;
  readonly #create: () => Session;
  readonly #queue: SendQueue;
  readonly #receive: (message: string) => void;
  readonly #setup = new SessionSetup();
  readonly #listenedTo = new WeakSet<Session>();

  constructor(
    remote: Remote,
    http: HttpClient,
    queue: SendQueue,
    receive: (message: string) => void,
  ) {
    this.#create = () => new Session(remote, http, receive);
    this.#queue = queue;
    this.#receive = receive;
    this.current = this.#create();
  }

  /** For the client's own `initialize`, which is over when `settled` aborts. */
  start(settled: AbortSignal): void {
    this.current.abandon();
    this.current = this.#create();
    this.isStarting = !settled.aborted;
    settled.addEventListener("abort", () => {
      this.isStarting = false;
    });
  }

  noteSuccess(request: RpcMessage, result: RpcMessage["result"]): void {
    if (request.method === INITIALIZE) this.current.offer = result;
    this.#setup.record(request);
  }

  listen(): void {
    const session = this.current;
    if (this.#listenedTo.has(session)) return;
    this.#listenedTo.add(session);
    listen(session, {
      receive: this.#receive,
      missedMessages: () => this.#announceListChanges(false),
      checkSession: async () => {
        const endTurn = await this.#queue.turn(BEFORE_ALL_MESSAGES);
        return (await this.replaceIfLost(session).finally(endTurn)) === "alive";
      },
    });
  }

  /** The caller must have the turn in the queue, so that no message meets half a session. */
  async replaceIfLost(session: Session): Promise<SessionState> {
    if (session !== this.current) return "replaced";
    try {
      if (!(await session.isLost())) return "alive";
      this.current = this.#create();
      this.isStarting = true;
      if (!(await this.#setup.repeat(this.current, session.offer?.protocolVersion))) {
        this.#returnTo(session);
        return "refused";
      }
    } catch {
      this.#returnTo(session);
      return "unknown";
    } finally {
      this.isStarting = false;
    }
    say("warning: the server has lost the session and its state, so the proxy has started another");
    session.abandon();
    this.listen();
    this.#announceListChanges(true);
    return "replaced";
  }

  /** The next message will find the old session lost again, and that makes another attempt. */
  #returnTo(session: Session): void {
    if (this.current !== session) this.current.end().catch(() => {});
    this.current = session;
  }

  /** A restarted server may have other tools, even if it never changes them while it runs. */
  #announceListChanges(hasRestarted: boolean): void {
    const capabilities: Capabilities = Object(this.current.offer?.capabilities);
    for (const list of ["tools", "prompts", "resources"]) {
      const offered = capabilities[list];
      if (offered?.listChanged || (offered && hasRestarted && list === "tools")) {
        this.#receive(`{"jsonrpc":"2.0","method":"notifications/${list}/list_changed"}`);
      }
    }
  }
}
