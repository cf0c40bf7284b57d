// The ranker is in the generators' module, so that an app which does not search never loads it.

import type { SearchIndex } from "../wasm/generators.js";
import { generators } from "./generators.js";
import type { Ranker } from "./ranker.js";

export type { Ranker, ToolWords } from "./ranker.js";

/** Ranks tools by Okapi BM25 over their names, titles and descriptions, with English stemming. */
export const bm25: Ranker = {
  index(tools) {
    const texts = tools.flatMap(({ name, title, description }) => [name, title, description]);
    let built: { index: SearchIndex; instance: number } | undefined;
    return (query, limit) =>
      generators.enter((wasm) => {
        // After a trap the module starts anew, without the index.
        if (built?.instance !== generators.instanceNumber) {
          built = { index: new wasm.SearchIndex(texts), instance: generators.instanceNumber };
        }
        return Array.from(built.index.find(query, limit));
      });
  },
};
