// `serve` over Streamable HTTP. It keeps nothing between requests.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { hostHeaderValidation, originValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, localhostAllowedHostnames } from "@modelcontextprotocol/server";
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
import { say, UsageError } from "../output.js";
import type { Service } from "./catalog.js";

export interface Address {
  host: string;
  port: number;
  allowedHosts: string[];
}

const PATH = "/mcp";
const SESSION = "mcp-session-id";

export async function serveHttp(
  service: Service,
  { host, port, allowedHosts }: Address,
): Promise<void> {
  const names = [...localhostAllowedHostnames(), ...allowedHosts.map(hostnameOf)];
  const server = createServer();
  await once(server.listen(port, host), "listening").catch((error: Error) => {
    throw new UsageError(`cannot listen on ${host}:${port}: ${error.message}`);
  });
  const bound = server.address() as AddressInfo;
  const address = bound.family === "IPv6" ? `[${bound.address}]` : bound.address;
  const isLoopback = /^(127\.|\[::1\]$)/.test(address);
  // On another address, clients may know this machine by any name.
  const guards = [originValidation(names)];
  if (isLoopback) guards.push(hostHeaderValidation([...names, address]));

  const answer = answering(service);
  server.on("request", (request, response) => {
    if (!guards.every((admits) => admits(request, response))) return;
    if (request.url?.split("?")[0] !== PATH) {
      response.writeHead(404, { "content-type": "text/plain" }).end(`MCP is served at ${PATH}\n`);
      return;
    }
    const handle = toNodeHandler({ fetch: (it) => answer(it, response) });
    handle(request as Parameters<typeof handle>[0], response).catch(() => response.destroy());
  });
  if (!isLoopback) say("warning: whoever can reach this port can call the backend as you");
  say(`listening on http://${address}:${bound.port}${PATH}`);
}

function hostnameOf(name: string): string {
  const url = name.includes("://") ? name : `http://${name}`;
  if (URL.canParse(url)) return new URL(url).hostname;
  throw new UsageError(`--allow-host takes a name such as mcp.example.com, not ${name}`);
}

/**
 * Before 2026-07-28, a client cancels a call with a second POST. The session id has no other use
 * than to tell whose call that is.
 */
function answering(service: Service): (request: Request, out: ServerResponse) => Promise<Response> {
  const handler = createMcpHandler(service.createServer);
  const running = new Map<string, AbortController>();
  /** A request that has been collected no longer hears of an abort. */
  const kept = new WeakMap<ServerResponse, Request>();

  return async (request, out) => {
    const message = peek(await request.clone().text());
    const mismatch = headerMismatch(service.toolset, message, request.headers);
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
    return response;
  };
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
