// Reads the response to a request up to its answer. If the stream closes sooner, it is resumed with
// a GET. The request itself is never sent again, since the server may be running it.

import { httpFailure, unreachable } from "../../network/failures.js";
import { isEventStream, isJson, isTemporary, MessageStream } from "./event-stream.js";
import type { Session } from "./session.js";

/** How long an outage may last before a call that waits for its answer fails. */
const LONGEST_OUTAGE_MS = 60_000;

/**
 * `settled` aborts once the request is answered or cancelled.
 *
 * @returns Why there is no answer, if there is none.
 */
export async function readUntilAnswered(
  session: Session,
  response: Response,
  settled: AbortSignal,
  receive: (message: string) => void,
): Promise<string> {
  const stream = new MessageStream();
  let cause = "the server's response ended without an answer";
  async function read(response: Response): Promise<void> {
    try {
      for await (const message of stream.read(response)) receive(message);
    } catch (error) {
      cause = unreachable(session.remote, error);
    }
  }

  if (!isEventStream(response) && !isJson(response)) {
    await response.body?.cancel();
    const type = response.headers.get("content-type");
    return response.status === 202 || !type ? cause : `the server's response is ${type}, not MCP`;
  }
  await read(response);

  let failures = 0;
  let lastOpen = performance.now();
  while (stream.lastEventId !== undefined && !settled.aborted) {
    await stream.waitToReconnect(failures, settled);
    try {
      const resumed = await session.openStream(stream, settled);
      if (resumed.ok && isEventStream(resumed)) {
        await read(resumed);
        [failures, lastOpen] = [0, performance.now()];
        continue;
      }
      cause = httpFailure(session.remote, resumed, await resumed.text());
      if (!isTemporary(resumed)) return `the answer's stream cannot be resumed: ${cause}`;
    } catch (error) {
      cause = unreachable(session.remote, error);
    }
    if (failures++ > 0 && performance.now() - lastOpen > LONGEST_OUTAGE_MS) break;
  }
  return cause;
}
