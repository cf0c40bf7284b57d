// Scripted MCP conversations, and the server that they are held with.

import { text } from "node:stream/consumers";

const object = (properties, required) => ({ type: "object", properties, required });
const integer = { type: "integer", minimum: 1 };

/** The names on the second page collide with those of the first once they are made legal. */
const PAGES = [
  [
    { name: "stock/set", inputSchema: object({ sku: integer }, ["sku"]) },
    { name: "echo", inputSchema: object({ id: integer, note: { type: "string" } }, ["id"]) },
    { name: "broken", inputSchema: object({ a: { $ref: "#/nowhere" } }) },
  ],
  [
    {
      name: "stock set",
      inputSchema: object({ amounts: { type: "object", additionalProperties: integer } }),
    },
    {
      name: "names",
      inputSchema: object({}),
      outputSchema: { type: "array", items: { type: "string" } },
    },
  ],
];

const message = (id, method, params) =>
  `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"method":"${method}","params":${params}}`;
export const call = (id, name, args) =>
  message(id, "tools/call", `{"name":${JSON.stringify(name)},"arguments":${args}}`);
export const list = (id, cursor) => message(id, "tools/list", JSON.stringify({ cursor }));

const CLIENT = { capabilities: {}, clientInfo: { name: "test", version: "1" } };
const GREETING = [
  message(0, "initialize", JSON.stringify({ protocolVersion: "2025-11-25", ...CLIENT })),
  '{"jsonrpc":"2.0","method":"notifications/initialized"}',
];

/** Each is a session's messages, as text. `names` are those that the model sees, in order. */
export const conversations = ([first, , second]) => ({
  "a list, then calls": [
    ...GREETING,
    list(1),
    list(2, "1"),
    call(3, first, '{"sku":9007199254740993}'),
    call(4, second, '{"amounts":[{"key":"é😀","value":2}]}'),
    call("five", "echo", '{"id":"5"}'),
    call(6, "echo", `{"id":1,"note":"${"long ".repeat(20_000)}"}`),
    call(7, "names", "{}"),
    message(8, "ping", "{}"),
  ],
  "calls before any list": [
    ...GREETING,
    call(1, second, '{"amounts":[{"key":"a","value":0}]}'),
    call(2, second, '{"amounts":[{"key":"a","value":1}]}'),
    call(3, "echo", "{}"),
    call(4, "broken", "{}"),
    call(5, "stock/set", '{"sku":1}'),
    message(6, "tools/call", '{"name":"echo","arguments":{"id":1},"Arguments":{"id":0}}'),
    message(7, "tools/call", "{}"),
  ],
  "the second page first": [...GREETING, list(1, "1"), call(2, first, '{"sku":1}')],
});

export const TOOLS = PAGES.flat();

/** A request listener with sessions. It puts the text of each call that it gets into `calls`. */
export function scriptedServer(calls, { isStreamed, pagesFor = () => PAGES } = {}) {
  let sessions = 0;
  return async (incoming, response) => {
    if (incoming.method !== "POST") return response.writeHead(405).end();
    const body = await text(incoming);
    const { id, method, params } = JSON.parse(body);
    const pages = pagesFor(incoming.headers);
    if (!pages) return response.writeHead(401, { "www-authenticate": "Bearer" }).end();
    if (id === undefined) return response.writeHead(202).end();
    let result = {};
    if (method === "initialize") {
      response.setHeader("mcp-session-id", ++sessions);
      const serverInfo = { name: "scripted", version: "1" };
      result = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo };
    } else if (method === "tools/list") {
      const page = Number(params?.cursor ?? 0);
      result = { tools: pages[page], nextCursor: pages[page + 1] && String(page + 1) };
    } else if (method === "tools/call") {
      calls.push(body);
      const structuredContent = params.name === "names" ? ["rice"] : undefined;
      result = { content: [{ type: "text", text: body }], structuredContent };
    }
    const answer = JSON.stringify({ jsonrpc: "2.0", id, result });
    response.setHeader("content-type", isStreamed ? "text/event-stream" : "application/json");
    if (isStreamed) response.write(": working\r\n\r\n");
    response.end(isStreamed ? `event: message\r\ndata: ${answer}\r\n\r\n` : answer);
  };
}
