// A stdio server behind the proxy.

import type { ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import spawn from "cross-spawn";
import { type CommandLine, cannotStart } from "../upstream.js";
import { readLines, roomIn, writeLine } from "./lines.js";
import type { Upstream } from "./run.js";

/** Shorter than the two seconds that the SDK's clients give the proxy itself. */
const KILL_AFTER_MS = 1500;

/** A group of its own lets a signal reach the server behind a launcher such as `npx` or `sh`. */
const HAS_GROUPS = process.platform !== "win32";

export async function startChild([program, ...args]: CommandLine): Promise<Upstream> {
  const child = spawn(program, args, {
    stdio: ["pipe", "pipe", "inherit"],
    detached: HAS_GROUPS,
    windowsHide: true,
  }) as ChildProcessByStdio<Writable, Readable, null>;
  await once(child, "spawn").catch((error) => {
    throw cannotStart(program, error);
  });
  // Writing to a server that has ended fails, and its exit code says more.
  child.stdin.on("error", () => {});

  function kill(signal: NodeJS.Signals): void {
    try {
      if (HAS_GROUPS) process.kill(-(child.pid as number), signal);
      else child.kill(signal);
    } catch {
      // All of it has ended already.
    }
  }
  function stop(signal: NodeJS.Signals): void {
    child.stdin.end();
    kill(signal);
    setTimeout(() => kill("SIGKILL"), KILL_AFTER_MS);
  }
  // What the server has left running would keep its output open.
  child.once("exit", () => stop("SIGTERM"));

  return {
    messages: readLines(child.stdout),
    exitCode: once(child, "exit").then(
      ([code, signal]) => code ?? 128 + constants.signals[signal as NodeJS.Signals],
    ),
    send: (message) => writeLine(child.stdin, message),
    room: () => roomIn(child.stdin),
    finish: () => child.stdin.end(),
    stop,
  };
}
