// An entry of its own, since the tokenizer's vocabulary is larger than the engine.

import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/** Text such as `<|endoftext|>` in a description is counted as the text that it is. */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

/**
 * What a model is sent of a tool, in tokens of `o200k_base`: its name, description and input schema
 * as compact JSON. Give it a source tool or an advertised one.
 */
export function toolTokens(tool: {
  readonly name: string;
  readonly description?: string | undefined;
  readonly inputSchema: object;
}): number {
  const { name, description, inputSchema: parameters } = tool;
  return countTokens(JSON.stringify({ name, description, parameters }), AS_PLAIN_TEXT);
}
