// A Streamable HTTP server without an SDK, which a test can stop, restart and script.

import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const TOOL = { name: "work", inputSchema: { type: "object" } };

export const resultOf = (id, result) => ({ jsonrpc: "2.0", id, result });
export const answerOf = (id, text) => resultOf(id, { content: [{ type: "text", text }] });
export const eventOf = (message) => `data: ${JSON.stringify(message)}\n\n`;

export function openStream(response) {
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  return response;
}

export function sendJson(response, message, status = 200) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(message));
}

/**
 * `handlers` are by JSON-RPC method, `GET` or `response`. `server.seen` has what the server accepted,
 * and it emits each under that name.
 */
export async function httpServer(context, handlers = {}, lostStatus = 404) {
  const server = Object.assign(new EventEmitter(), { seen: [], session: 1 });
  server.offer = {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "test", version: "1" },
  };
  const defaults = {
    initialize: ({ id }, response) => sendJson(response, resultOf(id, server.offer)),
    "tools/list": ({ id }, response) => sendJson(response, resultOf(id, { tools: [TOOL] })),
    "tools/call": ({ id }, response) => sendJson(response, answerOf(id, `in ${server.session}`)),
    GET: (_, response) => response.writeHead(405).end(),
  };
  const http = createServer(async (incoming, response) => {
    const message = JSON.parse((await text(incoming)) || "{}");
    const name = incoming.method === "POST" ? (message.method ?? "response") : incoming.method;
    const { headers } = incoming;
    if (name === "initialize") {
      response.setHeader("mcp-session-id", server.session);
    } else if (headers["mcp-session-id"] !== String(server.session)) {
      const error = { code: -32000, message: "No valid session ID provided" };
      return sendJson(response, { jsonrpc: "2.0", id: message.id ?? null, error }, lostStatus);
    }
    server.seen.push({ name, ...message, headers });
    const handle = handlers[name] ?? defaults[name];
    if (handle) handle({ ...message, headers }, response);
    else if (message.method && "id" in message) sendJson(response, resultOf(message.id, {}));
    else response.writeHead(202).end();
    server.emit(name, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const { port } = http.address();
  server.url = `http://127.0.0.1:${port}/mcp`;
  server.all = (name) => server.seen.filter((it) => it.name === name);
  /** The port stays ours, so no other test's server can take it. */
  const refuse = (socket) => socket.resetAndDestroy();
  server.goDown = () => http.on("connection", refuse).closeAllConnections();
  server.comeBack = () => http.off("connection", refuse);
  context.after(() => http.close().closeAllConnections());
  return server;
}
