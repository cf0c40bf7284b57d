// A stdio server behind the proxy, or under `check`.

import type { ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { getSystemErrorMap } from "node:util";
import spawn from "cross-spawn";
import { UsageError } from "../output.js";
import type { CommandLine } from "../server-flags.js";
import { drained, readLines, writeLine } from "./lines.js";
import type { Upstream } from "./upstream.js";

/** Shorter than the two seconds that the SDK's clients give the proxy itself. */
const KILL_AFTER_MS = 1500;
const POLL_MS = 25;

/** A group of its own lets a signal reach the server behind a launcher such as `npx` or `sh`. */
const HAS_GROUPS = process.platform !== "win32";

export async function startChild([program, ...args]: CommandLine): Promise<Upstream> {
  const child = spawn(program, args, {
    stdio: ["pipe", "pipe", "inherit"],
    detached: HAS_GROUPS,
    windowsHide: true,
  }) as ChildProcessByStdio<Writable, Readable, null>;
  await once(child, "spawn").catch((error: NodeJS.ErrnoException) => {
    const reason = getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message;
    throw new UsageError(`cannot start ${program}: ${reason}`);
  });
  // Writing to a server that has ended fails, and its exit code says more.
  child.stdin.on("error", () => {});

  /** Says whether anything was left to get the signal. */
  function kill(signal: NodeJS.Signals | 0): boolean {
    try {
      return HAS_GROUPS ? process.kill(-(child.pid as number), signal) : child.kill(signal);
    } catch {
      return false;
    }
  }
  let isKilled = false;
  function stop(signal: NodeJS.Signals): void {
    child.stdin.end();
    kill(signal);
    setTimeout(() => {
      kill("SIGKILL");
      isKilled = true;
    }, KILL_AFTER_MS).unref();
  }
  /** Waits for what the server has left running too, which would otherwise outlive us. */
  async function ended(): Promise<number> {
    const [code, signal] = await once(child, "exit");
    stop("SIGTERM");
    while (!isKilled && kill(0)) await delay(POLL_MS);
    return code ?? 128 + constants.signals[signal as NodeJS.Signals];
  }

  return {
    messages: readLines(child.stdout),
    exitCode: ended(),
    send: (message) => writeLine(child.stdin, message),
    drained: () => drained(child.stdin),
    finish: () => child.stdin.end(),
    stop,
  };
}
