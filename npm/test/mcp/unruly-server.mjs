// A stdio server whose tools each mistreat standard output in one way.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const write = (text) => process.stdout.write(text);
const message = (members) => JSON.stringify({ jsonrpc: "2.0", ...members });
const answer = (id, text) => message({ id, result: { content: [{ type: "text", text }] } });
let asking;

const TOOLS = {
  large: (id) => write(`${answer(id, "x".repeat(2_000_000))}\n`),
  small: (id) => write(`${answer(id, "x")}\n`),
  exit: (id) => process.stdout.write(`${answer(id, "bye")}\n`, () => process.exit(0)),
  crash: () => process.exit(7),
  silent: () => setInterval(() => {}, 1000),
  before: (id) => write(`{"progress: 50%\r${answer(id, '}"{')}\n`),
  after: (id) => write(`${answer(id, "after")}done {\n`),
  inside: (id) => write(`${answer(id, "inside").replace('"content"', '50%"content"')}\n`),
  logged: (id, line) => write(`got ${line}\nsending ${answer(id, "…")}\n${answer(id, "real")}\n`),
  indented: (id) => write(`${JSON.stringify(JSON.parse(answer(id, "indented")), null, 2)}\r\n`),
  marked: (id) =>
    write(`${JSON.stringify({ id, items: [] }, null, 2)}\n\uFEFF${answer(id, "marked")}\n`),
  unset: (id) => write(`${answer(id, "unset").replace("{", '{"error":null,')}\n`),
  asks(id) {
    asking = id;
    write(`working...${message({ id: "roots", method: "roots/list" })}\n`);
  },
  rows: (id) => write(`${'{"id":1,"method":"GET"}'.repeat(100)}${answer(id, "rows")}\n`),
  pings(id) {
    asking = id;
    write(`working...${message({ id: "roots", method: "ping" })}\n`);
  },
  endless: () => write(Buffer.alloc(129 * 1024 * 1024, "x")),
  daemon(id) {
    const lingering = "setTimeout(() => {}, 100_000)";
    const stdio = ["ignore", "inherit", "ignore"];
    const { pid } = spawn(process.execPath, ["-e", lingering], { detached: true, stdio });
    process.stdout.write(`${answer(id, String(pid))}\n`, () => process.exit(0));
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/list") {
    const tools = Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: "object" } }));
    write(`${process.argv[2] ?? ""}${message({ id, result: { tools } })}\n`);
  } else if (method === "tools/call") {
    TOOLS[params.name](id, line);
  } else if (id === "roots") {
    write(`${answer(asking, "asked")}\n`);
  }
}
