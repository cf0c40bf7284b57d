// A stdio server for the SDK's client. The SDK's own transport ends only the process that it
// started, and a server behind `npx` or `sh` would then keep the command from ending.

import { constants } from "node:os";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { peek } from "../mcp/rpc.js";
import { startChild } from "./proxy/child.js";
import { messagesIn } from "./proxy/junk.js";
import { isResponse } from "./proxy/messages.js";
import { STOP_SIGNALS, type Upstream } from "./proxy/upstream.js";
import type { CommandLine } from "./server-flags.js";

/** How long the server gets to end by itself, once its input is closed. */
const GRACE_MS = 1000;

export class ChildTransport implements Transport {
  onmessage: Transport["onmessage"];
  onerror: Transport["onerror"];
  onclose: Transport["onclose"];
  readonly #command: CommandLine;
  #child: Upstream | undefined;

  constructor(command: CommandLine) {
    this.#command = command;
  }

  async start(): Promise<void> {
    this.#child = await startChild(this.#command);
    for (const signal of STOP_SIGNALS) process.on(signal, this.#interrupt);
    this.#read(this.#child)
      .catch((error) => this.onerror?.(error))
      .finally(() => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.send(JSON.stringify(message));
  }

  async close(): Promise<void> {
    this.#child?.finish();
    const grace = setTimeout(() => this.#child?.stop("SIGTERM"), GRACE_MS);
    await this.#child?.exitCode;
    clearTimeout(grace);
    for (const signal of STOP_SIGNALS) process.off(signal, this.#interrupt);
  }

  async #read({ messages }: Upstream): Promise<void> {
    for await (const line of messages) {
      const message = peek(line);
      if (message.jsonrpc === "2.0") this.onmessage?.(message as JSONRPCMessage);
      else this.#searchJunk(line);
    }
  }

  /** Only responses count, since a server may print the requests that it receives. */
  #searchJunk(line: string): void {
    for (const message of messagesIn(line).map(peek).filter(isResponse)) {
      this.onmessage?.(message as JSONRPCMessage);
    }
  }

  /** The server has a process group of its own, which the terminal's Ctrl-C does not reach. */
  readonly #interrupt = (signal: NodeJS.Signals): void => {
    this.#child?.stop(signal);
    this.#child?.exitCode.then(() => process.exit(128 + constants.signals[signal]));
  };
}
