// A stdio server without an SDK, which can do what no SDK would. It echoes a call's own text.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const tool = (name, properties = {}) => ({ name, inputSchema: { type: "object", properties } });
const PAGES = [
  [
    tool("echo", { id: { type: "integer" }, note: { type: "string" } }),
    { name: "broken", inputSchema: 7 },
    { ...tool("undescribed"), description: null },
  ],
  [tool("exit"), tool("dangling", { a: { $ref: "#/$defs/gone" } }), tool("wait")],
];

const isModern = process.argv[2] === "--modern";
const revision = isModern && { resultType: "complete", ttlMs: 0, cacheScope: "private" };

if (process.argv[2] === "--stubborn") {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
  const forever =
    'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); console.error("ready")';
  spawn(process.execPath, ["-e", forever], { stdio: "inherit" });
}

if (process.argv[2] === "--littering") {
  // It ignores SIGTERM and holds only standard error, so nothing else makes the proxy wait for it.
  const helper =
    'process.on("SIGTERM", () => {}); setTimeout(() => console.error("outlived"), 20000); ' +
    'console.error("ready")';
  spawn(process.execPath, ["-e", helper], { stdio: ["ignore", "ignore", "inherit"] });
}

console.log("Starting up...");
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize" && isModern) {
    send({ id, error: { code: -32601, message: "Method not found" } });
  } else if (method === "server/discover" && isModern) {
    const offer = { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } };
    send({ id, result: { ...offer, ...revision } });
  } else if (method === "initialize") {
    const serverInfo = { name: "scripted", version: "1" };
    send({
      id,
      result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo },
    });
  } else if (method === "tools/list") {
    const page = params?.cursor ? { tools: PAGES[1] } : { tools: PAGES[0], nextCursor: "2" };
    send({ id, result: { ...page, ...revision } });
  } else if (method === "notifications/cancelled") {
    console.error(`cancelled ${params.requestId}`);
  } else if (params?.name === "exit") {
    process.exit(7);
  } else if (params?.name === "wait") {
    console.error("waiting");
  } else if (params?.name === "echo") {
    const content = JSON.stringify([{ type: "text", text: line }]);
    const result = `{"content":${content},"structuredContent":{"n":9007199254740993}}`;
    console.log(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`);
  }
}
