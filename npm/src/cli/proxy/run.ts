// The proxy: a client on standard input and output, the filter, and a server.

import { constants } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import type { Filter } from "../../filter.js";
import type { Hooks } from "../../mcp/options.js";
import { Relay } from "../../mcp/relay.js";
import { reasonOf } from "../../mcp/rpc.js";
import { EXIT_FAULT, say } from "../output.js";
import { Countdown } from "./countdown.js";
import { drained, flushed, readLines, writeLine } from "./lines.js";
import { OpenRequests } from "./open-requests.js";
import { STOP_SIGNALS, type Upstream } from "./upstream.js";

/** How long to wait for a server that should be ending. Waiting for the client does not count. */
const SHUTDOWN_MS = 10_000;
/** After a signal, how long the client gets to read what is left. */
const LAST_READ_MS = 250;

export async function runProxy(upstream: Upstream, filter: Filter, hooks: Hooks): Promise<never> {
  const requests = new OpenRequests((message) => relay.serverSent(message));
  const relay: Relay<string> = new Relay<string>(
    filter,
    {
      toServer(message, _, headers) {
        upstream.send(message, headers);
        requests.sentToServer(message);
        return undefined;
      },
      toClient: (message) => writeLine(process.stdout, message),
    },
    hooks,
  );

  /** Set if the proxy is what ends the server. */
  let ownExitCode: number | undefined;
  function stop(exitCode: number, signal: NodeJS.Signals = "SIGTERM"): void {
    ownExitCode ??= exitCode;
    upstream.stop(signal);
  }
  function fail(error: unknown): void {
    say(`error: ${reasonOf(error)}`);
    stop(EXIT_FAULT);
  }

  /** Runs once the client has left. */
  const silence = new Countdown(SHUTDOWN_MS, () => {
    say(`warning: stopping the server, silent for ${SHUTDOWN_MS / 1000} s after the client left`);
    stop(requests.isAnswerDue ? EXIT_FAULT : 0);
  });
  let abandonOutput = (): void => {};
  /** Runs once the server has ended: a daemon that it started may keep its output open for ever. */
  const leftOpen = new Countdown(SHUTDOWN_MS, () => abandonOutput());
  function setWaitingForClient(isWaiting: boolean): void {
    silence.setPaused(isWaiting);
    leftOpen.setPaused(isWaiting);
  }

  async function readClient(): Promise<void> {
    const held = new Set<Promise<void>>();
    for await (const line of readLines(process.stdin)) {
      const sent = relay.clientSent(line);
      if (sent !== undefined) held.add(sent);
      sent?.then(() => held.delete(sent));
      await upstream.drained?.();
    }
    silence.start();
    await Promise.all(held);
    upstream.finish();
  }

  async function readServer(): Promise<void> {
    for await (const message of upstream.messages) {
      requests.serverWrote(message);
      silence.refresh();
      const room = drained(process.stdout);
      if (room === undefined) continue;
      setWaitingForClient(true);
      await room;
      setWaitingForClient(false);
    }
  }

  for (const signal of STOP_SIGNALS) {
    process.on(signal, async () => {
      ownExitCode = 128 + constants.signals[signal];
      upstream.stop(signal);
      await upstream.exitCode;
      await delay(LAST_READ_MS);
      process.exit(ownExitCode);
    });
  }
  process.stdout.on("error", () => stop(0));
  readClient().catch(fail);
  upstream.exitCode.then(() => leftOpen.start());
  await new Promise<void>((resolve) => {
    abandonOutput = resolve;
    readServer().catch(fail).then(resolve);
  });

  silence.setPaused(true);
  requests.failAll();
  // A server that has closed its output is of no more use, even if it runs on.
  const overdue = setTimeout(() => stop(EXIT_FAULT), SHUTDOWN_MS);
  const exitCode = await upstream.exitCode;
  clearTimeout(overdue);
  // The client may have sent more meanwhile.
  do {
    requests.failAll();
    await flushed(process.stdout);
  } while (requests.isAnswerDue);
  process.exit(ownExitCode ?? exitCode);
}
