// Moves a streamed reply through an exchange, and after it the replies to any retries.

import type { RefusalReport } from "../filter.js";
import type { Exchange } from "./filter.js";
import { RefusalError } from "./refusal.js";

/** How one kind of stream goes into the core and comes out. */
export interface Channel<Chunk> {
  encode(chunk: Chunk): Uint8Array;
  decode(text: string): Chunk[];
  /** Sends a request, and gives the stream of a reply that succeeded. */
  retry(request: string, refusals: RefusalReport[]): Promise<ReadableStream<Chunk>>;
  /** The chunks that tell of a refusal. Without this, the stream fails with it. */
  refuse?(error: RefusalError): Chunk[];
}

/** Reads only as the client does, and closes `exchange` however the stream ends. */
export function relay<Chunk>(
  exchange: Exchange,
  first: ReadableStream<Chunk>,
  channel: Channel<Chunk>,
): ReadableStream<Chunk> {
  let reader = first.getReader();
  let isCancelled = false;

  async function* chunks(): AsyncGenerator<Chunk, void> {
    for (;;) {
      const { done, value } = await reader.read();
      if (isCancelled) return;
      if (!done) {
        yield* channel.decode(exchange.push(channel.encode(value)));
        continue;
      }
      const { rest, next, refusals } = exchange.end();
      yield* channel.decode(rest);
      if (next === "done") return;
      if (next === "refuse") {
        const error = new RefusalError(refusals);
        if (!channel.refuse) throw error;
        return yield* channel.refuse(error);
      }
      reader = (await channel.retry(exchange.request(), refusals)).getReader();
      if (isCancelled) return await reader.cancel();
    }
  }

  function stop(reason?: unknown): Promise<void> {
    isCancelled = true;
    exchange.close();
    return reader.cancel(reason).catch(() => {});
  }

  const source = chunks();
  async function pull(controller: ReadableStreamDefaultController<Chunk>): Promise<void> {
    const step = await source.next().catch((error: unknown) => {
      void stop(error);
      throw error;
    });
    if (isCancelled) return;
    if (!step.done) return controller.enqueue(step.value);
    exchange.close();
    controller.close();
  }
  // With a queue, an error would discard the chunks that came before it.
  return new ReadableStream({ pull, cancel: stop }, { highWaterMark: 0 });
}
