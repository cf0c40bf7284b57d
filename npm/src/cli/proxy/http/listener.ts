// Keeps a session's GET stream open, on which the server sends what belongs to no request.

import { httpFailure, unreachable } from "../../network/failures.js";
import { say } from "../../output.js";
import { isEventStream, isTemporary, MessageStream } from "./event-stream.js";
import type { Session } from "./session.js";

export interface Listener {
  receive(message: string): void;
  /** Starts a new session if this one is lost. Says whether this one is known to be alive. */
  checkSession(): Promise<boolean>;
  /** The stream is open again, and what the server sent meanwhile is gone. */
  missedMessages(): void;
}

/** Runs until the session is abandoned, or the server turns out to offer no such stream. */
export async function listen(session: Session, listener: Listener): Promise<void> {
  const { abandoned, remote } = session;
  const stream = new MessageStream();
  let hasBeenOpen = false;
  let failures = 0;
  function noteFailure(cause: string): void {
    if (failures++ > 0 || abandoned.aborted) return;
    say(`warning: the server's event stream is down, and the proxy keeps trying: ${cause}`);
  }

  for (; !abandoned.aborted; await stream.waitToReconnect(failures, abandoned)) {
    try {
      const response = await session.openStream(stream, abandoned);
      if (response.ok && isEventStream(response)) {
        if (failures > 0) say("the server's event stream is open again");
        if (failures > 0 && stream.lastEventId === undefined) listener.missedMessages();
        [hasBeenOpen, failures] = [true, 0];
        for await (const message of stream.read(response)) listener.receive(message);
        continue;
      }
      const cause = httpFailure(remote, response, await response.text());
      if (response.status === 405) return;
      const isRefused = session.mayBeLost(response)
        ? await listener.checkSession()
        : !isTemporary(response);
      if (isRefused && !hasBeenOpen) {
        say(`warning: the server offers no event stream: ${cause}`);
        return;
      }
      // The server may have forgotten the event, and still open a stream from now on.
      if (isRefused || response.status === 500) stream.lastEventId = undefined;
      noteFailure(cause);
    } catch (error) {
      noteFailure(unreachable(remote, error));
    }
  }
}
