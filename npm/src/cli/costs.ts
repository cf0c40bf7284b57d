// What each tool costs in tokens, as it is and once fitted. Only `check` loads the tokenizer.

import type { Entry } from "../entries.js";
import { ToolshapeError } from "../error.js";
import type { FitOptions } from "../options.js";
import { toolTokens } from "../tokens.js";
import { fit, type Toolset } from "../toolset.js";

export interface Cost {
  tool: string;
  server?: string;
  tokens: number;
  /** For each target in turn. It is null where the tool is left out. */
  fitted: (number | null)[];
}

/** `entries` are those of `document`. The dearest tool comes first. */
export function costsOf(document: string, entries: Entry[], options: FitOptions): Cost[] {
  const tools = entries.filter(({ name, fault }) => name && fault === undefined);
  const byTarget = [options.target].flat().map((target) => {
    const toolset = unlessRefused(() => fit(document, { ...options, target }));
    return toolset === undefined ? [] : fittedTokens(toolset, tools);
  });
  const costs = tools.map(({ name, server, json }, position) => ({
    tool: name,
    ...(server !== undefined && { server }),
    tokens: toolTokens(JSON.parse(json)),
    fitted: byTarget.map((tokens) => tokens[position] ?? null),
  }));
  return costs.sort((left, right) => right.tokens - left.tokens);
}

function fittedTokens(toolset: Toolset, sources: Entry[]): (number | undefined)[] {
  const unclaimed = new Map(toolset.tools.map((tool) => [tool.name, tool]));
  return sources.map(({ name, server }) => {
    const tool = unclaimed.get(
      unlessRefused(() => toolset.express(name, {}, { server }).name) ?? "",
    );
    // Of two tools with one name, only one is advertised.
    return tool && unclaimed.delete(tool.name) ? toolTokens(tool) : undefined;
  });
}

/** What cannot be fitted has no cost, and the findings say what is wrong with it. */
function unlessRefused<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (error instanceof ToolshapeError && error.kind !== "internal") return undefined;
    throw error;
  }
}
