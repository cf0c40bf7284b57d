// What the adapter adds to a call between an SDK client and server, and whether memory levels off.
// CALLS and ROUNDS in the environment change the size.

import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { withToolshape } from "toolshape/mcp";
import { z } from "zod";
import { median, ratios, report } from "./race.mjs";

const CALLS = Number(process.env.CALLS ?? 10_000);
const ROUNDS = Number(process.env.ROUNDS ?? 7);
const BLOCK = Math.min(CALLS, 250);
const INFO = { name: "bench", version: "1" };
const BARE = "bare";

const plain = { query: "refund for order 1042", limit: 20, labels: ["billing", "urgent"] };
/** Under `portable` the call goes on as it came. Under `openai-strict` it has to be restored. */
const ARGUMENTS = { [BARE]: plain, portable: plain, "openai-strict": { ...plain, assignee: null } };

async function serve(transport, target) {
  const server = new McpServer(INFO);
  const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
  const inputSchema = z.object({
    query: z.string().min(1),
    limit: z.number().int().min(1).max(100).optional(),
    labels: z.array(z.string()).optional(),
    assignee: z.string().optional(),
  });
  server.registerTool("search", { inputSchema }, text);
  server.registerTool("memory", {}, () => {
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    // `external` includes the wasm memory.
    return text(heapUsed + external);
  });
  await server.connect(target === BARE ? transport : withToolshape(transport, { target }));
}

function overStdio(target) {
  const args = ["--expose-gc", fileURLToPath(import.meta.url), target];
  return new StdioClientTransport({ command: process.execPath, args });
}

async function inMemory(target) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await serve(far, target);
  return near;
}

async function time({ client, target }, calls) {
  const start = performance.now();
  for (let index = 0; index < calls; index++) {
    const result = await client.callTool({ name: "search", arguments: ARGUMENTS[target] });
    if (result.isError) throw new Error("a valid call was refused");
  }
  return performance.now() - start;
}

async function compare(title, open, measuresMemory) {
  const runs = [];
  for (const target of Object.keys(ARGUMENTS)) {
    const client = new Client(INFO);
    await client.connect(await open(target));
    await client.listTools();
    runs.push({ client, target, times: [], memory: [] });
  }
  for (const run of runs) await time(run, CALLS);
  for (let round = 0; round < ROUNDS; round++) {
    for (const run of runs) run.times.push(0);
    // Short turns spread the machine's moods evenly.
    for (let done = 0; done < CALLS; done += BLOCK) {
      for (const run of runs) run.times[round] += await time(run, Math.min(BLOCK, CALLS - done));
    }
    for (const { client, memory } of measuresMemory ? runs : []) {
      const { content } = await client.callTool({ name: "memory", arguments: {} });
      memory.push((Number(content[0].text) / 2 ** 20).toFixed(1));
    }
  }
  console.log(`${CALLS} calls ${title}, against the same server without the adapter`);
  for (const { client, target, times, memory } of runs) {
    const each = ((median(times) * 1000) / CALLS).toFixed(1);
    const held = measuresMemory ? `; the server's MiB after each round: ${memory.join(" ")}` : "";
    report(target, ratios(times, runs[0].times), { note: `${each} µs a call${held}` });
    await client.close();
  }
}

if (process.argv[2] !== undefined) {
  await serve(new StdioServerTransport(), process.argv[2]);
} else {
  await compare("over stdio", overStdio, true);
  await compare("in memory", inMemory, false);
}
