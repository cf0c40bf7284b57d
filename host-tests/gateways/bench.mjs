// A small call through Envoy with the filter and without, and through `wasmtime serve`. The client
// and the server do as little as they can, so that the gateway's share is as large as it gets.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { listener, startEnvoy, startWasmtime } from "./hosts.mjs";

const MOST_LATENCY = 1.5;
const LEAST_THROUGHPUT = 0.6;
const MOST_GROWTH_MIB = 16;
const [ROUNDS, CONNECTIONS, SESSIONS, TOOLS] = [5, 16, 1000, 50];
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

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const residentMib = ({ pid }) =>
  /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;

function cpuMicroseconds({ pid }) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13);
  return (Number(user) + Number(system)) * 10_000;
}

/** The routes take turns, so that a busy moment of the machine falls on all of them. */
async function compare(routes, calls) {
  const rounds = routes.map(() => ({ latency: [], perSecond: [], cpu: [] }));
  for (let round = -1; round < ROUNDS; round++) {
    for (const [index, [, host, url]] of routes.entries()) {
      const latency = median(await load(url, { calls: scaled(calls / 4) }));
      const [start, cpu] = [performance.now(), cpuMicroseconds(host)];
      const { length } = await load(url, { calls: scaled(calls), connections: CONNECTIONS });
      if (round < 0) continue;
      rounds[index].latency.push(latency);
      rounds[index].perSecond.push((length * 1000) / (performance.now() - start));
      rounds[index].cpu.push((cpuMicroseconds(host) - cpu) / length);
    }
  }
  const results = rounds.map((it) => [it.latency, it.perSecond, it.cpu].map(median));
  const [plainLatency, plainPerSecond] = results[0];
  return results.map(([latency, perSecond, cpu], index) => {
    const ratios = { latency: latency / plainLatency, throughput: perSecond / plainPerSecond };
    console.log(
      `  ${routes[index][0].padEnd(32)} ${ratios.latency.toFixed(2)} (${latency.toFixed(0)} µs),` +
        ` throughput ${ratios.throughput.toFixed(2)} (${perSecond.toFixed(0)}/s),` +
        ` ${cpu.toFixed(0)} µs of its CPU`,
    );
    return ratios;
  });
}

async function measure() {
  const upstream = new Worker(import.meta.filename);
  const [port] = await once(upstream, "message");
  const config = { target: "gemini" };
  const envoy = await startEnvoy(port, [listener("plain"), listener("early", config)], {
    workers: 1,
  });
  console.log(
    `A small call of one of ${TOOLS} tools: median latency, and ${CONNECTIONS} at a time`,
  );
  const [, ...filtered] = await compare(
    [
      ["Envoy alone", envoy, `${envoy.urls.plain}/mcp`],
      ["with the filter", envoy, `${envoy.urls.toolshape}/mcp`],
      ["with it, not holding headers", envoy, `${envoy.urls.early}/mcp`],
    ],
    4000,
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
  await compare(
    [
      ["wasmtime serve, another route", reused, `${reused.url}/other`],
      ["with instances reused", reused, `${reused.url}/mcp`],
      ["with an instance a request", fresh, `${fresh.url}/mcp`],
    ],
    300,
  );
  fresh.stop();
  reused.stop();
  await upstream.terminate();

  for (const { latency, throughput } of filtered) {
    assert.ok(latency <= MOST_LATENCY, `the latency is over ${MOST_LATENCY} times Envoy's own`);
    assert.ok(throughput >= LEAST_THROUGHPUT, `the throughput is under ${LEAST_THROUGHPUT} of it`);
  }
  assert.ok(sizes.at(-1) - before <= MOST_GROWTH_MIB, `memory grew over ${MOST_GROWTH_MIB} MiB`);
}

await (isMainThread ? measure() : serve());
