// For the command and the playground: an input as the core reads it, whatever its form.

import { engine } from "./engine.js";
import { post } from "./inbox.js";
import { plainOptions } from "./json.js";
import type { Finding, Limits } from "./types.js";

/** One item of a list of tools. */
export interface Entry {
  server?: string;
  /** Where it stands in its server's document. */
  pointer: string;
  /** From there to its schema. */
  schemaPointer: string;
  /** `output` is for the schema of a structured output, and for a bare schema. */
  kind: "mcp" | "vendor" | "output";
  /** Empty if it has none. */
  name: string;
  /** As the JSON text of an MCP tool. */
  json: string;
  /** Why it is no tool. */
  fault?: Finding;
}

/** @throws {ToolshapeError} If `document` holds no tools. */
export function entriesOf(document: string, limits?: Limits): Entry[] {
  const options = plainOptions({ limits });
  return JSON.parse(engine.enter((wasm) => wasm.entries(post(wasm, document), options)));
}
