// A Chat Completions server, behind a `fetch` that keeps every reply on disk.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { CACHE, UsageError } from "../command.mjs";
import { digest } from "../tools.mjs";

const REPLIES = join(CACHE, "replies");
const TEMPLATE = fileURLToPath(new URL("template.jinja", import.meta.url));
export const LOCAL_MODEL = "SmolLM2-1.7B-Instruct-BF16";

/** With these a server refuses what was asked. Any other failure says nothing of the tools. */
export const REFUSALS = [400, 413, 422];

/** llama-server's answer when it cannot read what the model wrote. Asking again would not help. */
const isUnreadable = ({ status, body }) => status === 500 && body.includes("Failed to parse");

/** Not `fetch`, which gives up on a reply after five minutes. */
async function post(url, body) {
  const key = process.env.EVAL_API_KEY;
  const headers = { "content-type": "application/json" };
  if (key) headers.authorization = `Bearer ${key}`;
  try {
    const request = (url.startsWith("https:") ? https : http).request(url, {
      method: "POST",
      headers,
      agent: false,
    });
    const [response] = await once(request.end(body), "response");
    return { status: response.statusCode, body: await text(response) };
  } catch (error) {
    throw new UsageError(`${url} cannot be reached: ${error.message || error.code}`);
  }
}

/** `identity` stands for all that decides a reply, apart from the request. `connect` gives the base URL. */
function remembering(identity, connect) {
  const replies = new Map();
  let base;
  async function replyTo(body, file) {
    if (existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));
    base ??= connect();
    const reply = await post(`${await base}/chat/completions`, body);
    if (reply.status !== 200 && !REFUSALS.includes(reply.status) && !isUnreadable(reply)) {
      throw new UsageError(
        `The server answered ${reply.status}: ${reply.body.slice(0, 500)}\n` +
          "The replies so far are kept, so the same command goes on from here.",
      );
    }
    mkdirSync(REPLIES, { recursive: true });
    writeFileSync(`${file}.part`, JSON.stringify(reply));
    renameSync(`${file}.part`, file);
    return reply;
  }
  return async (_, { body }) => {
    const file = join(REPLIES, `${digest(identity, JSON.parse(body))}.json`);
    if (!replies.has(file)) replies.set(file, replyTo(body, file));
    const { status, body: reply } = await replies.get(file);
    return new Response(reply, { status, headers: { "content-type": "application/json" } });
  };
}

export const remote = (url) => remembering(url, () => url.replace(/\/+$/, ""));

/** The server starts when the first reply is missing, and ends with this process. */
export const local = (options) =>
  remembering(["b9222", readFileSync(TEMPLATE, "utf8")], () => startServer(options));

async function startServer({ parallel, threads, maxSize, maxTokens }) {
  const setup = spawn(fileURLToPath(new URL("../setup.sh", import.meta.url)), ["model"], {
    stdio: "inherit",
  });
  if ((await once(setup, "exit"))[0] !== 0) throw new UsageError("The model is not installed.");
  const [port, log] = [await freePort(), join(CACHE, "llama-server.log")];
  const settings = {
    model: join(CACHE, `${LOCAL_MODEL}.gguf`),
    "chat-template-file": TEMPLATE,
    port,
    threads,
    parallel,
    // Each slot needs room for the instructions, a tool, a task and two replies.
    "ctx-size": Math.ceil(256 + maxSize / 2 + 2 * maxTokens) * parallel,
    // Attention is then a bfloat16 product too, which is faster here than the flash kernel.
    "flash-attn": "off",
    "cache-type-k": "bf16",
    "cache-type-v": "bf16",
    "cache-ram": 0,
    fit: "off",
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  const native = ["-base", "-cpu", ""].map((it) => join(CACHE, `ggml/bin/libggml${it}.so`));
  const preloaded = [join(CACHE, "bf16-gemm.so"), ...native];
  const program = join(CACHE, "llama.cpp-9222/bin/llama-server");
  const output = openSync(log, "w");
  const server = spawn(
    program,
    [...flags, "--no-kv-unified", "--no-webui", "--no-warmup", "--no-repack"],
    {
      env: {
        ...process.env,
        LD_PRELOAD: preloaded.join(":"),
        MKL_THREADING_LAYER: "SEQUENTIAL",
        GLIBC_TUNABLES: "glibc.malloc.hugetlb=1",
      },
      stdio: ["ignore", output, output],
    },
  );
  server.unref();
  process.on("exit", () => server.kill("SIGKILL"));
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
  const base = `http://127.0.0.1:${port}/v1`;
  while (!(await fetch(`${base}/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null || server.signalCode) {
      throw new UsageError(`llama-server did not start. See ${log}`);
    }
    await sleep(1000);
  }
  return base;
}

/** Does `work` on each job, `width` at a time, and reports the progress. */
export async function inParallel(jobs, width, work) {
  const queue = [...jobs];
  let done = 0;
  const worker = async () => {
    while (queue.length > 0) {
      await work(queue.shift());
      console.error(`${++done} of ${jobs.length} done`);
    }
  };
  await Promise.all(Array.from({ length: width }, worker));
}

async function freePort() {
  const server = http.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
