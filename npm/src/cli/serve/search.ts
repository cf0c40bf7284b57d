// `serve --search`: the filter's search mode, in front of a server that has every tool.

import { createFilter } from "../../filter.js";
import { withToolshape } from "../../mcp/index.js";
import type { Hooks } from "../../mcp/options.js";
import type { FitOptions } from "../../options.js";
import { bm25 } from "../../search.js";
import type { InFront } from "./catalog.js";

/** `options` are the user's, and so are for the fixed tools. */
export function searchInFront(options: FitOptions, hooks: Hooks): InFront {
  const { target, nullable, namePrefix, limits } = options;
  // The server repairs and validates each call, and knows what only the backend's binding can check.
  const leftToServer = { validate: false, repair: false };
  const filter = createFilter({
    target,
    nullable,
    namePrefix,
    limits,
    ...leftToServer,
    search: bm25,
  });
  // The catalog's findings have been reported.
  return (connection) => withToolshape(connection, { ...hooks, onFindings() {}, filter });
}
