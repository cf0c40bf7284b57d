// Answers one Streamable HTTP request for `serve`. Nothing is kept between requests.

import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { createMcpHandler } from "@modelcontextprotocol/server";
import {
  CALL,
  CANCELLED,
  errorResponse,
  INITIALIZE,
  namesRevision,
  peek,
  type RpcMessage,
} from "../../mcp/rpc.js";
import type { Toolset } from "../../toolset.js";
import { unmarkNumbers } from "../json-text.js";
import type { Service } from "./catalog.js";

const SESSION = "mcp-session-id";

/**
 * Before 2026-07-28, a client cancels a call with a second POST. The session id has no other use
 * than to tell whose call that is.
 */
export function createHandler(
  service: Service,
): (request: Request, out: ServerResponse) => Promise<Response> {
  const server = createMcpHandler(service.createServer);
  const handler = service.inFront?.(server) ?? server;
  const running = new Map<string, AbortController>();
  /** A request that has been collected no longer hears of an abort. */
  const kept = new WeakMap<ServerResponse, Request>();

  return async (request, out) => {
    const message = peek(await request.clone().text());
    // The search checks the headers of its own tools, and writes those of the server's.
    const mismatch = service.inFront
      ? undefined
      : headerMismatch(service.toolset, message, request.headers);
    if (mismatch !== undefined) return mismatch;

    const abort = new AbortController();
    out.once("close", () => abort.abort());
    const session = request.headers.get(SESSION);
    const key = JSON.stringify([session, message.id ?? message.params?.requestId]);
    if (session !== null && message.method === CANCELLED) running.get(key)?.abort();
    if (session !== null && message.method === CALL) {
      running.set(key, abort);
      out.once("close", () => running.delete(key));
    }
    const forwarded = new Request(request, { signal: abort.signal });
    kept.set(out, forwarded);
    const response = await handler.fetch(forwarded, message.method ? { parsedBody: message } : {});
    if (message.method === INITIALIZE && response.ok) response.headers.set(SESSION, randomUUID());
    const mayHoldCall = message.method === CALL || Array.isArray(message);
    return mayHoldCall ? withNumbersUnmarked(response) : response;
  };
}

/** The SDK writes each message as one chunk. */
function withNumbersUnmarked({ body, status, headers }: Response): Response {
  const unmarking = new TransformStream<string, string>({
    transform: (text, output) => output.enqueue(unmarkNumbers(text)),
  });
  const unmarked = body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(unmarking)
    .pipeThrough(new TextEncoderStream());
  const response = new Response(unmarked, { status, headers });
  response.headers.delete("content-length");
  return response;
}

function headerMismatch(
  toolset: Toolset,
  call: RpcMessage,
  headers: Headers,
): Response | undefined {
  const { name, arguments: args } = call.params ?? {};
  if (call.method !== CALL || !namesRevision(call) || typeof name !== "string") return undefined;
  const check = toolset.checkHeaders(name, Object(args), headers);
  if (check.ok) return undefined;
  const { code, message } = check.error;
  return Response.json(errorResponse(call.id, code, message), { status: 400 });
}
