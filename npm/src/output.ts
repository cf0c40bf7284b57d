// Structured outputs. docs/outputs.md describes them.

import { schemaText } from "./compose/blocks.js";
import type { Block, InferOutput } from "./compose/infer.js";
import { engine, type Wasm } from "./engine.js";
import { ToolshapeError } from "./error.js";
import { parseKeepingDigits } from "./hidden-digits.js";
import { post } from "./inbox.js";
import { plainOptions } from "./json.js";
import { askLibrary, refused } from "./library.js";
import { holdsUnsafeNumber, parseExactly } from "./long-integer.js";
import type { FitOptions } from "./options.js";
import { fitForJavaScript } from "./shown-values.js";
import { type Arguments, argumentsText, type RefusedCall } from "./toolset.js";
import type { Finding, InputSchema } from "./types.js";

/** A schema for a model's answer that the target accepts, and the way back. It needs no freeing. */
export interface Output<Value> {
  /** The schema to send. Its root is an object, whatever the source's is. */
  schema: InputSchema;
  /** Every change that was made. A pointer leads into the source schema. */
  findings: Finding[];
  /** Restores, repairs and validates the model's answer: its text, or that text parsed. */
  parse(answer: Arguments): ParsedOutput<Value>;
}

export type ParsedOutput<Value> = { ok: true; value: Value; repairs: Finding[] } | RefusedCall;

let lastId = 0;

/**
 * Fits the schema of a structured output to a target. It may be JSON Schema or a Standard JSON
 * Schema, such as Zod's, with any root. A library's own refinements and transforms run last.
 *
 * @throws {ToolshapeError} If the schema cannot be used, or an option is unknown.
 */
export function fitOutput<
  const Schema extends Block | boolean | string,
  Given extends string = never,
>(
  schema: Schema,
  options?: FitOptions<Given>,
): Output<Schema extends Block ? InferOutput<Schema> : unknown>;
export function fitOutput(
  schema: Block | boolean | string,
  options?: FitOptions<string>,
): Output<unknown> {
  const source = typeof schema === "string" ? schema : schemaText(schema as Block);
  const fitWith = (it: FitOptions<string>): Output<unknown> => fitSource(schema, source, it);
  return fitForJavaScript(options, fitWith, (output) => [output.schema]);
}

/** `source` is the text of `schema`. */
function fitSource(schema: unknown, source: string, options: FitOptions<string>): Output<unknown> {
  const [id, plain] = [++lastId, plainOptions(options)];
  const fit = (wasm: Wasm): string => wasm.output_fit(id, post(wasm, source), plain);

  function parse(answer: Arguments): ParsedOutput<unknown> {
    const text = argumentsText(answer ?? "");
    const isRounded = typeof answer !== "string" && holdsUnsafeNumber(answer, text);
    const json = engine.enter((wasm) => {
      const ask = (): string | undefined => wasm.output_parse(id, post(wasm, text), isRounded);
      return ask() ?? (fit(wasm) && ask());
    });
    const parsed = parseExactly<ParsedOutput<unknown>>(json as string);
    if (!parsed.ok) return parsed;

    const verdict = askLibrary(schema, parsed.value);
    if (verdict === undefined) return parsed;
    if (verdict instanceof Promise) {
      verdict.catch(() => {});
      const remedy = "give `fitOutput` its JSON Schema, and run the asynchronous checks afterwards";
      throw new ToolshapeError("invalid-input", `the schema validates asynchronously; ${remedy}`);
    }
    return verdict.issues ? refused(verdict.issues) : { ...parsed, value: verdict.value };
  }
  return { ...parseKeepingDigits<Output<unknown>>(engine.enter(fit)), parse };
}
