// A model vendor on the loopback address. It speaks four wire formats, refuses what the vendor is
// known to refuse, answers from a script, and cuts its streams every `pieceBytes`.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { FORMATS } from "./formats.mjs";
import { faultsOf } from "./legality.mjs";

// No client may find a real key, address or tracing service.
for (const name of Object.keys(process.env)) {
  if (/^(OPENAI|ANTHROPIC|GOOGLE|GEMINI|LANGCHAIN|LANGSMITH)_/.test(name)) delete process.env[name];
}
globalThis.AI_SDK_LOG_WARNINGS = false;
const { fetch } = globalThis;
globalThis.fetch = (input, init) => {
  const { hostname } = new URL(input.url ?? input);
  if (hostname !== "127.0.0.1") throw new Error(`a test tried to reach ${hostname}`);
  return fetch(input, init);
};

/**
 * Each request takes the next turn of `script`. A turn, or a function of the request that gives one,
 * has `thought`, `text`, `calls: [{ name, args }]`, `isCutShort` or `status`. Its stream waits for
 * `until` after the first event that matches `pauseAt`, and ends after one that matches `endAt`.
 */
export async function startVendor(context, script, { pieceBytes = 97 } = {}) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const format = Object.values(FORMATS).find(({ path }) => path.test(incoming.url));
    const raw = await text(incoming);
    const body = JSON.parse(raw);
    const request = { raw, body, headers: incoming.headers, ...format.read(body) };
    request.closed = once(response, "close");
    const number = requests.push(request);
    const faults = faultsOf(request);
    const next = typeof script === "function" ? script : script[number - 1];
    const scripted = typeof next === "function" ? next(request) : next;
    if (!scripted) faults.push("the script has ended");
    response.setHeader("x-request-id", `request-${number}`);
    if (faults.length > 0 || scripted.status) {
      response.writeHead(scripted?.status ?? 400, { "content-type": "application/json" });
      return response.end(JSON.stringify({ error: { message: faults.join("; ") || "busy" } }));
    }
    const calls = (scripted.calls ?? []).map(({ name, args }, index) => ({
      id: `call_${number}_${index}`,
      name,
      args: typeof args === "string" ? args : JSON.stringify(args),
    }));
    const turn = { ...scripted, number, calls };
    if (!body.stream && !incoming.url.includes("stream")) {
      response.setHeader("content-type", "application/json");
      return response.end(JSON.stringify(format.whole(turn), null, 1));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of format.events(turn, body)) {
      const bytes = Buffer.from(event);
      for (let at = 0; at < bytes.length && !response.destroyed; at += pieceBytes) {
        response.write(bytes.subarray(at, at + pieceBytes));
        await setImmediate();
      }
      if (turn.pauseAt?.test(event)) await turn.until;
      if (turn.endAt?.test(event)) break;
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
