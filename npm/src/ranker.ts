// What ranks tools in the filter's search mode.

import { ToolshapeError } from "./error.js";

/** What a ranker is told of a tool. A part that the tool lacks is empty. */
export interface ToolWords {
  name: string;
  title: string;
  description: string;
}

/** It runs inside the filter, so it must be synchronous and must not use that filter. */
export interface Ranker {
  /**
   * Is called at the first search, and again when the server's tools have changed. Gives a function
   * that finds the positions in `tools` of up to `limit` matches, best first.
   */
  index(tools: ToolWords[]): (query: string, limit: number) => number[];
}

/** What `wasm/src/ranker.rs` calls. */
interface CoreRanker {
  index(texts: string[]): { find(query: string, limit: number): Uint32Array };
}

export function rankerForCore(ranker: Ranker): CoreRanker {
  if (typeof ranker?.index !== "function") {
    const message = 'option `search` must be a ranker, such as `bm25` from "toolshape/search"';
    throw new ToolshapeError("invalid-option", message);
  }
  return {
    index(texts) {
      const tools = Array.from({ length: texts.length / 3 }, (_, position) => {
        const [name = "", title = "", description = ""] = texts.slice(
          3 * position,
          3 * position + 3,
        );
        return { name, title, description };
      });
      const find = throwingText(() => ranker.index(tools));
      return { find: (query, limit) => throwingText(() => positions(find(query, limit))) };
    },
  };
}

function positions(found: number[]): Uint32Array {
  if (Array.isArray(found) && found.every(Number.isInteger)) return Uint32Array.from(found);
  throw new Error("the ranker must give a list of positions, and not in a promise");
}

/** The core puts the text into its answer to the client. */
function throwingText<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw error instanceof Error ? error.message : String(error);
  }
}
