// The messages in a Streamable HTTP response, which is one JSON body or a stream of events.

import { createParser, type EventSourceParser } from "eventsource-parser";
import { type EventSourceMessage, EventSourceParserStream } from "eventsource-parser/stream";
import { peek, type RpcMessage } from "./rpc.js";

/** The response with each message replaced by what `edit` gives for it. */
export async function editMessages(
  response: Response,
  edit: (message: string) => string[],
): Promise<Response> {
  const headers = new Headers(response.headers);
  headers.delete("content-length");
  const init = { status: response.status, statusText: response.statusText, headers };
  if (response.body === null || !isEventStream(response)) {
    const text = await response.text();
    return new Response(edit(text)[0] ?? text, init);
  }
  let parser: EventSourceParser;
  const edited = new TransformStream<string, string>({
    start(output) {
      parser = createParser({
        // A comment keeps the connection open during a long call.
        onComment: (comment) => output.enqueue(`: ${comment}\n\n`),
        onRetry: (milliseconds) => output.enqueue(`retry: ${milliseconds}\n`),
        onEvent({ event, id, data }) {
          const fields = `${event ? `event: ${event}\n` : ""}${id ? `id: ${id}\n` : ""}`;
          for (const message of data === "" ? [data] : edit(data)) {
            output.enqueue(`${fields}data: ${message.replaceAll("\n", "\ndata: ")}\n\n`);
          }
        },
      });
    },
    transform: (text) => parser.feed(text),
  });
  const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(edited);
  return new Response(text.pipeThrough(new TextEncoderStream()), init);
}

/** The JSON-RPC response in an HTTP one, if it has any. */
export async function readAnswer(response: Response): Promise<RpcMessage | undefined> {
  const events = eventsOf(response)?.getReader();
  if (events === undefined) return [peek(await response.text())].find(isAnswer);
  for (let next = await events.read(); !next.done; next = await events.read()) {
    const message = peek(next.value.data);
    if (isAnswer(message)) return events.cancel().then(() => message);
  }
  return undefined;
}

/** The first message, if it is a JSON-RPC response. `response` can still be read whole. */
export async function peekAnswer(response: Response): Promise<RpcMessage | undefined> {
  const copy = response.clone();
  const events = eventsOf(copy)?.getReader();
  if (events === undefined) return readAnswer(copy);
  const first = await events.read();
  // This settles only once `response` has ended too.
  events.cancel().catch(() => {});
  return [peek(first.value?.data ?? "")].find(isAnswer);
}

function isAnswer({ jsonrpc, result, error }: RpcMessage): boolean {
  return jsonrpc === "2.0" && (result ?? error) !== undefined;
}

function isEventStream({ headers }: Response): boolean {
  return /^text\/event-stream/i.test(headers.get("content-type") ?? "");
}

function eventsOf(response: Response): ReadableStream<EventSourceMessage> | undefined {
  if (!isEventStream(response)) return undefined;
  const text = response.body?.pipeThrough(new TextDecoderStream());
  return text?.pipeThrough(new EventSourceParserStream());
}
