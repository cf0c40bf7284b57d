// A careless stdio MCP server: it logs to standard output, and one of its tools ends it.

import { createInterface } from "node:readline";

const tools = [
  { name: "echo", inputSchema: { type: "object", properties: { text: { type: "string" } } } },
  { name: "die", inputSchema: { type: "object" } },
];

console.log("Listening on stdio");
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (params?.name === "die") process.exit(3);
  const content = [{ type: "text", text: params?.arguments?.text }];
  const result = method === "tools/list" ? { tools } : { content };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}
