// The comparison is in the generators' module, so that an app which only fits tools never loads it.

import { generators } from "./generators.js";
import { documentText, plainOptions } from "./json.js";
import { parseExactly } from "./long-integer.js";
import { knownOptions } from "./option-names.js";
import { fit } from "./toolset.js";
import type { Limits, ToolsInput } from "./types.js";

/** One difference between two lists of tools. */
export interface Change {
  /**
   * `breaking`: a call that worked is refused, or a result may be one that the old schema forbade.
   * `may-break`: no example of that was found, or the change alters what a call does.
   */
  severity: "breaking" | "may-break" | "safe";
  /** The server that has the tool, if the inputs named their servers. */
  server?: string;
  /** For a renamed tool, the old name. */
  tool: string;
  /** Whether it is the tool as a whole that changed, its `inputSchema` or its `outputSchema`. */
  subject: "tool" | "input" | "output";
  /** The place in the arguments or the result, such as `$.items[*].id`. Empty for a whole tool. */
  path: string;
  /** The JSON Schema keyword that changed, or a word such as `tool-removed`. */
  code: string;
  message: string;
  /** For a break: arguments that only the old tool takes, or a result that only the new one allows. */
  example?: unknown;
}

export interface DiffOptions {
  limits?: Limits | undefined;
}

const NO_LIMIT = Number.MAX_SAFE_INTEGER;

/** What `wasm/generators/src/diff.rs` calls. The core has held the inputs to the user's limits. */
const judge = {
  compile(name: string, tool: string): { refusal(args: string): string | undefined } {
    const limits = { inputBytes: NO_LIMIT, schemaNodes: NO_LIMIT, depth: 256 };
    const toolset = fit(tool, { target: "mcp", repair: false, limits });
    return {
      refusal(args) {
        const call = toolset.call(name, args);
        return call.ok ? undefined : (call.errors[0]?.keyword ?? "");
      },
    };
  },
};

/**
 * The changes from one list of tools to the next, gravest first. Each list may be in any form that
 * `fit` takes.
 *
 * @throws {ToolshapeError} If an input is not tools, or an option is unknown.
 */
export function diff(before: ToolsInput, after: ToolsInput, options?: DiffOptions): Change[] {
  const old = documentText(before, "the old tools");
  const next = documentText(after, "the new tools");
  const plain = plainOptions(knownOptions(options, { limits: "json" }));
  return parseExactly(generators.enter((wasm) => wasm.diff_tools(old, next, plain, judge)));
}
