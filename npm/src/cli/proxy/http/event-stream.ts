// The messages in Streamable HTTP responses, and what it takes to resume a stream that has closed.

import { setTimeout as delay } from "node:timers/promises";
import { createParser } from "eventsource-parser";

const DEFAULT_RETRY_MS = 1000;
/** Even under `retry: 0`, reconnecting must not become a busy loop. */
const MIN_RETRY_MS = 50;
const MAX_RETRY_MS = 2 ** 31 - 1;
const MAX_BACKOFF_MS = 5000;

export function isEventStream({ headers }: Response): boolean {
  return /^text\/event-stream/i.test(headers.get("content-type") ?? "");
}

export function isJson({ headers }: Response): boolean {
  return /^application\/json/i.test(headers.get("content-type") ?? "");
}

/** Whether the same request may succeed later. With 409, the server has yet to see a stream close. */
export function isTemporary({ status }: Response): boolean {
  return (status >= 500 && status !== 501) || [408, 409, 429].includes(status);
}

/** One stream of messages, over however many responses carry it. */
export class MessageStream {
  lastEventId: string | undefined;
  #retryMs = DEFAULT_RETRY_MS;

  async *read(response: Response): AsyncGenerator<string> {
    if (!isEventStream(response)) {
      yield await response.text();
      return;
    }
    const messages: string[] = [];
    const parser = createParser({
      onRetry: (milliseconds) => {
        this.#retryMs = Math.min(Math.max(milliseconds, MIN_RETRY_MS), MAX_RETRY_MS);
      },
      onEvent: ({ id, event = "message", data }) => {
        if (id !== undefined) this.lastEventId = id || undefined;
        if (event === "message" && data.trim() !== "") messages.push(data.trim());
      },
    });
    const decoder = new TextDecoder();
    let previous = "\n";
    for await (const bytes of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      const text = previous + decoder.decode(bytes, { stream: true });
      previous = text.slice(-1);
      // The parser drops the `id` of an event without data, so each such line gets an empty `data`.
      parser.feed(text.replace(/(?<=[\r\n])i/g, "data:\ni").slice(1));
      yield* messages.splice(0);
    }
  }

  /** Waits as long as the server has asked, and longer after each failure. An abort ends the wait. */
  async waitToReconnect(failures: number, signal: AbortSignal): Promise<void> {
    const backoff = Math.min(this.#retryMs * 1.5 ** failures, MAX_BACKOFF_MS);
    await delay(Math.max(this.#retryMs, backoff), undefined, { signal }).catch(() => {});
  }
}
