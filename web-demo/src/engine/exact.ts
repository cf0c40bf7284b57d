// The public API answers with JavaScript values, which round long integers and reorder numeric
// keys. Like the command, the page takes the same answers as text, from inside the package.

import type { Finding, FitOptions, Toolset } from "toolshape";
import { engine } from "../../../npm/dist/engine.js";
import { Handle } from "../../../npm/dist/handle.js";
import { post } from "../../../npm/dist/inbox.js";
import { plainOptions } from "../../../npm/dist/json.js";
import { canStringify } from "../../../npm/dist/long-integer.js";
import { fitForSender } from "../../../npm/dist/toolset.js";
import { memberText } from "./json";

export { type Entry, entriesOf } from "../../../npm/dist/entries.js";
export { indent } from "../../../npm/dist/indent.js";
export { stringify } from "../../../npm/dist/json.js";
export { parseExactly, stringifyExactly } from "../../../npm/dist/long-integer.js";

export interface TextToolset {
  tools: string;
  declarations(chatCompletions: boolean): string;
  result(server: string | undefined, name: string, reply: string | Uint8Array): string;
}

/** The toolset for the schemas of {@link fitAsText}. `fit` would respell a long integer in them. */
export function fitAsValues(input: string, options: FitOptions<string>): Toolset {
  return fitForSender(input, options, canStringify);
}

export function fitAsText(input: string, options: FitOptions<string>): TextToolset {
  const handle = new Handle(input, plainOptions(options));
  return {
    tools: handle.fit(),
    declarations: (chatCompletions) => handle.declarations({ chatCompletions }),
    result: (server, name, reply) =>
      handle.ask((wasm, id) =>
        typeof reply === "string"
          ? wasm.toolset_result(id, server, name, post(wasm, reply))
          : wasm.toolset_binary_result(id, server, name, reply),
      ),
  };
}

/** What `fitOutput` gives, whose own ids start at 1. */
export function fitOutputAsText(
  schema: string,
  options: FitOptions<string>,
): { schema: string; findings: Finding[] } {
  const plain = plainOptions(options);
  const answer = engine.enter((wasm) => wasm.output_fit(0, post(wasm, schema), plain));
  return { schema: memberText(answer, "schema") as string, findings: JSON.parse(answer).findings };
}
