// The proxy: a client on standard input and output, the filter, and a server.

import { constants } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import type { Filter } from "../../filter.js";
import type { Hooks } from "../../mcp/options.js";
import { Relay } from "../../mcp/relay.js";
import { reasonOf } from "../../mcp/rpc.js";
import { EXIT_FAULT, say } from "../output.js";
import { flushed, readLines, roomIn, writeLine } from "./lines.js";

/** The server behind the proxy. Messages are JSON text, so numbers keep their digits. */
export interface Upstream {
  /** Ends when the server has. */
  messages: AsyncIterable<string>;
  /** The proxy's exit code, once the server has ended. */
  exitCode: Promise<number>;
  send(message: string, headers?: Record<string, string>): undefined;
  /** Settles when more can be sent. */
  room?(): Promise<unknown> | undefined;
  /** Nothing more will be sent. The server may still answer, and should then end. */
  finish(): void;
  stop(signal: NodeJS.Signals): void;
}

export const STOP_SIGNALS = ["SIGHUP", "SIGINT", "SIGTERM"] as const;

/** How long the server may be silent, after the client has left, before it is stopped. */
const PATIENCE_MS = 10_000;

export async function runProxy(upstream: Upstream, filter: Filter, hooks: Hooks): Promise<never> {
  const relay = new Relay<string>(
    filter,
    {
      toServer: (message, _, headers) => upstream.send(message, headers),
      toClient: (message) => writeLine(process.stdout, message),
    },
    hooks,
  );
  let patience: NodeJS.Timeout | undefined;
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

  async function serveClient(): Promise<void> {
    const held = new Set<Promise<void>>();
    for await (const line of readLines(process.stdin)) {
      const sent = relay.clientSent(line);
      if (sent !== undefined) held.add(sent);
      sent?.then(() => held.delete(sent));
      await upstream.room?.();
    }
    patience = setTimeout(() => {
      say(`warning: stopping the server, silent for ${PATIENCE_MS / 1000} s after the client left`);
      stop(0);
    }, PATIENCE_MS);
    await Promise.all(held);
    upstream.finish();
  }

  async function serveUpstream(): Promise<void> {
    for await (const message of upstream.messages) {
      patience?.refresh();
      relay.serverSent(message);
      await roomIn(process.stdout);
    }
  }

  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => stop(128 + constants.signals[signal], signal));
  }
  process.stdout.on("error", () => stop(0));
  serveClient().catch(fail);
  // A daemon that the server has started may keep its output open for ever.
  const outlived = upstream.exitCode.then(() => delay(PATIENCE_MS));
  await Promise.race([serveUpstream().catch(fail), outlived]);
  // A server that has closed its output is of no more use, even if it runs on.
  patience ??= setTimeout(() => stop(EXIT_FAULT), PATIENCE_MS);
  const exitCode = await upstream.exitCode;
  await flushed(process.stdout);
  process.exit(ownExitCode ?? exitCode);
}
