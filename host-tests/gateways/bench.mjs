// A small call through Envoy with the filter and without, and through `wasmtime serve`. The client
// and the server do as little as they can, so that the gateway's share is as large as it gets.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { parse } from "@bytecodealliance/jco-transpile/wasm-tools";
import { median, quantile } from "../../bench/race.mjs";
import { listener, startEnvoy, startWasmtime } from "./hosts.mjs";

const MOST_LATENCY = 1.5;
const LEAST_THROUGHPUT = 0.6;
const MOST_GROWTH_MIB = 16;
const [ROUNDS, CONNECTIONS, SESSIONS, TOOLS] = [21, 16, 1000, 50];
/** Built from `wit/http/examples/floor.rs`. */
const FLOOR = join(import.meta.dirname, "../../wit/dist/.floor.wasm");
/** For a quicker look, as in `SCALE=0.1`. */
const scaled = (count) => Math.ceil(count * Number(process.env.SCALE ?? 1));

const params = { name: "search_0", arguments: { query: "refund", limit: 5 } };
const CALL = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
const ANSWER = '{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"found"}]}}';

async function serve() {
  const tracker = readFileSync(new URL("../../examples/tracker.json", import.meta.url), "utf8");
  const [update, search] = JSON.parse(tracker).tools;
  const tools = Array.from({ length: TOOLS }, (_, index) =>
    index % 2 ? { ...update, name: `update_${index}` } : { ...search, name: `search_${index}` },
  );
  const result = JSON.stringify({ tools });
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    let body = "";
    incoming.on("data", (chunk) => {
      body += chunk;
    });
    incoming.on("end", () => {
      const { id, method } = JSON.parse(body);
      const list = () => `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`;
      response.setHeader("content-type", "application/json");
      response.end(method === "tools/list" ? list() : ANSWER);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  parentPort.postMessage(server.address().port);
}

/** Makes `calls` calls, and gives each one's time in microseconds. */
async function load(url, { calls, connections = 1, sessions = 1 }) {
  const { port, pathname } = new URL(url);
  const request = (session) =>
    `POST ${pathname} HTTP/1.1\r\nhost: bench\r\ncontent-type: application/json\r\n` +
    "accept: application/json, text/event-stream\r\nauthorization: Bearer bench\r\n" +
    `mcp-session-id: ${session}\r\ncontent-length: ${CALL.length}\r\n\r\n${CALL}`;
  const times = [];
  let sent = 0;
  const converse = (resolve, reject) => {
    const socket = connect({ port, host: "127.0.0.1", noDelay: true }).on("error", reject);
    let [reply, start] = ["", 0];
    function next() {
      if (sent === calls) return resolve(socket.destroy());
      [reply, start] = ["", performance.now()];
      socket.write(request(sent++ % sessions));
    }
    socket.on("connect", next).on("data", (chunk) => {
      reply += chunk.toString("latin1");
      if (!reply.startsWith("HTTP/1.1 200")) return reject(new Error(reply));
      if (!reply.endsWith(reply.includes("chunked") ? "\r\n0\r\n\r\n" : "}")) return;
      if (!reply.includes(ANSWER)) return reject(new Error(reply));
      times.push((performance.now() - start) * 1000);
      next();
    });
  };
  await Promise.all(Array.from({ length: connections }, () => new Promise(converse)));
  return times;
}

/** The median, and the range of the middle half. */
function spread(values) {
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => quantile(values, share));
  return { low, middle, high };
}

const shown = ({ low, middle, high }) =>
  `${middle.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
const residentMib = ({ pid }) =>
  /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;

/** Summed over its threads, since `/proc/PID/stat` counts only hundredths of a second. */
function cpuMicroseconds({ pid }) {
  const ran = (thread) => parseFloat(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"));
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ran(thread), 0) / 1000;
}

async function timeTurn(host, url, calls) {
  const latency = median(await load(url, { calls: Math.ceil(calls / 4) }));
  const [start, cpuBefore] = [performance.now(), cpuMicroseconds(host)];
  await load(url, { calls, connections: CONNECTIONS });
  const perSecond = (calls * 1000) / (performance.now() - start);
  return { latency, perSecond, cpu: (cpuMicroseconds(host) - cpuBefore) / calls };
}

/**
 * Gives each route's ratios to the first. The routes take short turns, and a ratio is taken within
 * one round, so that a busy moment of the machine falls on both of its sides.
 */
async function compare(routes, calls) {
  // The client and the server are slow until Node has optimised them.
  for (const [, host, url] of routes) await timeTurn(host, url, 2 * calls);
  const rounds = [];
  while (rounds.length < ROUNDS) {
    const turns = [];
    for (const step of routes.keys()) {
      const index = (rounds.length + step) % routes.length;
      const [, host, url] = routes[index];
      turns[index] = await timeTurn(host, url, scaled(calls));
    }
    rounds.push(turns);
  }
  return routes.map(([title], index) => {
    const own = (figure) => median(rounds.map((turns) => turns[index][figure])).toFixed(0);
    const ratio = (figure) =>
      spread(rounds.map((turns) => turns[index][figure] / turns[0][figure]));
    const [latency, throughput] = [ratio("latency"), ratio("perSecond")];
    console.log(
      `  ${title.padEnd(31)} latency ${shown(latency)}, ${own("latency")} µs;` +
        ` throughput ${shown(throughput)}, ${own("perSecond")}/s; ${own("cpu")} µs of its CPU`,
    );
    return { latency, throughput, latencies: rounds.map((turns) => turns[index].latency) };
  });
}

async function floorListener() {
  const module = await parse(readFileSync(new URL("floor.wat", import.meta.url), "utf8"));
  const code = { local: { inline_bytes: Buffer.from(module).toString("base64") } };
  return listener("floor", { envoy: { holdHeaders: true } }, { vm: { vm_id: "floor", code } });
}

async function measure() {
  // With it, wasmtime takes a backtrace for errors that it handles itself, in every request.
  delete process.env.RUST_BACKTRACE;
  const upstream = new Worker(import.meta.filename);
  const [port] = await once(upstream, "message");
  const config = { target: "gemini" };
  const listeners = [listener("plain"), await floorListener(), listener("early", config)];
  const envoy = await startEnvoy(port, listeners, { workers: 1 });
  console.log(
    `A small call of one of ${TOOLS} tools: one at a time, and ${CONNECTIONS} at a time.`,
  );
  console.log(`Medians of ${ROUNDS} rounds, with the range of their middle half.`);
  const [, , ...filtered] = await compare(
    [
      ["Envoy alone", envoy, `${envoy.urls.plain}/mcp`],
      ["with a filter that only reads", envoy, `${envoy.urls.floor}/mcp`],
      ["with the filter", envoy, `${envoy.urls.toolshape}/mcp`],
      ["with it, not holding headers", envoy, `${envoy.urls.early}/mcp`],
    ],
    1000,
  );

  const [before, counted, calls] = [residentMib(envoy), await envoy.counts(), scaled(100_000)];
  const many = { calls: calls / 2, connections: CONNECTIONS, sessions: SESSIONS };
  const sizes = [before];
  for (const _ of ["first half", "second half"]) {
    await load(`${envoy.urls.toolshape}/mcp`, many);
    sizes.push(residentMib(envoy));
  }
  assert.equal((await envoy.counts()).calls_passed - counted.calls_passed, calls);
  const memory = sizes.map((it) => it.toFixed(1)).join(", ");
  console.log(`  Envoy's memory over ${calls} calls in ${SESSIONS} sessions: ${memory} MiB`);
  envoy.stop();

  const fresh = await startWasmtime(port, config);
  const reused = await startWasmtime(port, config, ["--max-instance-reuse-count", 100_000]);
  const floor = await startWasmtime(port, config, [], FLOOR);
  const [, , , least, own] = await compare(
    [
      ["wasmtime serve, another route", reused, `${reused.url}/other`],
      ["with instances reused", reused, `${reused.url}/mcp`],
      ["a new instance that only relays", floor, `${floor.url}/other`],
      ["one that also fetches the list", floor, `${floor.url}/mcp`],
      ["with an instance a request", fresh, `${fresh.url}/mcp`],
    ],
    160,
  );
  const overFloor = spread(own.latencies.map((it, round) => it / least.latencies[round]));
  console.log(`  That is ${shown(overFloor)} times the latency of its floor, on the line above.`);
  for (const host of [fresh, reused, floor]) host.stop();
  await upstream.terminate();

  // A limit counts as missed only if the whole spread is past it.
  for (const { latency, throughput } of filtered) {
    assert.ok(latency.low <= MOST_LATENCY, `the latency is over ${MOST_LATENCY} times Envoy's own`);
    assert.ok(
      throughput.high >= LEAST_THROUGHPUT,
      `the throughput is under ${LEAST_THROUGHPUT} of it`,
    );
  }
  assert.ok(sizes.at(-1) - before <= MOST_GROWTH_MIB, `memory grew over ${MOST_GROWTH_MIB} MiB`);
}

await (isMainThread ? measure() : serve());
