// The SDK's HTTP transport, made to carry JSON text. Left alone it would parse each message, which
// rounds long integers, and drop without a word what its schemas do not know.

import { type JSONRPCMessage, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { editMessages, isEventStream } from "../../mcp/responses.js";
import { peek } from "../../mcp/rpc.js";
import type { Remote } from "../credentials.js";

export interface Posting {
  headers: Record<string, string>;
  signal: AbortSignal | undefined;
  /** Called when nothing more can come for this message. */
  onEnd(): void;
}

export class ExactTransport {
  readonly sdk: StreamableHTTPClientTransport;
  /** The messages that are being posted, by what the SDK writes for each. */
  readonly #posts = new Map<unknown, { text: string; opensStream: boolean }>();

  constructor(remote: Remote, receive: (text: string) => void) {
    this.sdk = new StreamableHTTPClientTransport(remote.url, {
      requestInit: { headers: remote.headers },
      fetch: (url, init) => this.#fetch(url, init),
    });
    this.sdk.onmessage = (envelope) => {
      const { params, result } = peek(envelope);
      const text = (params ?? result)?.text;
      receive(typeof text === "string" ? text : JSON.stringify(envelope));
    };
  }

  async post(text: string, { headers, signal, onEnd }: Posting): Promise<void> {
    const message = peek(text) as JSONRPCMessage;
    const [written, post] = [JSON.stringify(message), { text, opensStream: false }];
    this.#posts.set(written, post);
    try {
      await this.sdk.send(message, {
        headers,
        onRequestStreamEnd: onEnd,
        ...(signal && { requestSignal: signal }),
      });
    } finally {
      this.#posts.delete(written);
    }
    if (!post.opensStream) onEnd();
  }

  async #fetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
    const post = this.#posts.get(init.body);
    const response = await fetch(url, post ? { ...init, body: post.text } : init);
    if (response.status !== 200) return response;
    if (post) post.opensStream = isEventStream(response);
    return editMessages(response, (text) => [enveloped(text)]);
  }
}

/** A response stays one, because that tells the SDK not to resume the stream. */
function enveloped(text: string): string {
  const { id, method } = peek(text);
  const isResponse = id !== undefined && method === undefined;
  const body = isResponse ? { id: 0, result: { text } } : { method: "text", params: { text } };
  return JSON.stringify({ jsonrpc: "2.0", ...body });
}
