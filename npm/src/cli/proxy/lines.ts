// MCP on stdio: one message a line.

import type { Readable, Writable } from "node:stream";
import { UsageError } from "../output.js";

const LINE_FEED = 0x0a;
export const MAX_LINE_BYTES = 128 * 1024 * 1024;

/** Not `readline`, which also ends a line at U+2028, and JSON may have that inside a string. */
export async function* readLines(input: Readable): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let parts: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of input) {
    let rest: Buffer = chunk;
    for (let end = rest.indexOf(LINE_FEED); end !== -1; end = rest.indexOf(LINE_FEED)) {
      yield decoder.decode(Buffer.concat([...parts, rest.subarray(0, end)]));
      [parts, bytes, rest] = [[], 0, rest.subarray(end + 1)];
    }
    parts.push(rest);
    bytes += rest.length;
    if (bytes > MAX_LINE_BYTES) throw new UsageError("a message is longer than 128 MiB");
  }
  if (bytes > 0) yield decoder.decode(Buffer.concat(parts));
}

/** In JSON, a line break can only be white space. */
export function writeLine(output: Writable, json: string): undefined {
  output.write(`${json.replace(/[\r\n]/g, "")}\n`);
}

/** Settles when all that was written has left, or never will. */
export function flushed(output: Writable): Promise<unknown> {
  return new Promise((resolve) => output.write("", resolve));
}

/** Keeps a fast writer from filling memory while the reader is slow. */
export function drained(output: Writable): Promise<unknown> | undefined {
  return output.writableNeedDrain ? flushed(output) : undefined;
}
