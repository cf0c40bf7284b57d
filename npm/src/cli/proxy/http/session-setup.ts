// What the client did to set its session up, kept so that the proxy can set up another.

import { INITIALIZE, type RpcMessage } from "../../../mcp/rpc.js";
import { say } from "../../output.js";
import { isTemporary } from "./event-stream.js";
import type { Session } from "./session.js";

export const INITIALIZED = "notifications/initialized";

export class SessionSetup {
  #initialize: RpcMessage = {};
  /** The log level and the subscriptions, by what each is about. */
  readonly #settings = new Map<string, RpcMessage>();

  /** Takes note of a request that has succeeded. */
  record(request: RpcMessage): void {
    const { method, params } = request;
    if (method === INITIALIZE) this.#initialize = request;
    if (method === "logging/setLevel") this.#settings.set("level", request);
    if (method === "resources/subscribe") this.#settings.set(`uri ${params?.uri}`, request);
    if (method === "resources/unsubscribe") this.#settings.delete(`uri ${params?.uri}`);
  }

  /**
   * Says whether the server took the session, on the revision that the client speaks.
   *
   * @throws If the server cannot be reached, or says to try later.
   */
  async repeat(session: Session, revision: unknown): Promise<boolean> {
    const [response, answer] = await session.ask(this.#initialize);
    if (isTemporary(response)) throw new Error(`HTTP ${response.status}`);
    session.offer = answer?.result;
    if (session.offer === undefined || session.offer?.protocolVersion !== revision) return false;
    await session.notify(INITIALIZED);
    for (const setting of this.#settings.values()) {
      const [, answer] = await session.ask(setting);
      if (!answer?.result) say(`warning: the new session has refused ${setting.method}`);
    }
    return true;
  }
}
