// `serve` on standard input and output.

import { Transform } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { unmarkNumbers } from "../json-text.js";
import type { Service } from "./catalog.js";

export function serveOnStdio(service: Service): void {
  // The SDK writes each message as one chunk.
  const output = new Transform({
    decodeStrings: false,
    transform: (message: string, _, done) => done(null, unmarkNumbers(message)),
  });
  output.pipe(process.stdout);
  process.stdout.on("error", (error) => output.destroy(error));
  const transport = new StdioServerTransport(process.stdin, output);
  serveStdio(service.createServer, { transport: service.inFront?.(transport) ?? transport });
}
