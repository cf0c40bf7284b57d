// A tool and its handler in one definition.

import { engine } from "../engine.js";
import { ToolshapeError } from "../error.js";
import { parseKeepingDigits } from "../hidden-digits.js";
import { stringify } from "../json.js";
import { askLibrary, refused } from "../library.js";
import { LongInteger } from "../long-integer.js";
import { demandHook, refuseUnknownHooks } from "../option-names.js";
import { type Arguments, fit, type Toolset } from "../toolset.js";
import type { CallToolResult, InputSchema, JsonSchema, Tool } from "../types.js";
import { compose, schemaText } from "./blocks.js";
import type { Block, Infer, InferOutput } from "./infer.js";
import { type Failure, failure, type Success } from "./outcome.js";

/** A handler returns its data as it is, or a result that `success` or `failure` built. */
type Returned<Data> = Data | Success<Data> | Failure;

export interface ToolDefinition<Input extends Block, Output extends Block | undefined, Extra> {
  name: string;
  title?: string;
  description: string;
  input: Input;
  /** The schema of a success's `data`. */
  output?: Output;
  /** MCP's hints, such as `readOnlyHint`. */
  annotations?: Record<string, unknown>;
  _meta?: Record<string, unknown>;
  /** Gets valid arguments with defaults filled in, and whatever `run` was given beside them. */
  handler(
    args: Infer<Input>,
    extra: Extra,
  ): Returned<InferOutput<Output>> | PromiseLike<Returned<InferOutput<Output>>>;
  /** Gets whatever the handler throws. The model gets only its message. */
  onError?(error: unknown, call: { name: string; arguments: Infer<Input> }): unknown;
}

/** An MCP tool that can be run. As JSON, and to `fit`, it is just the tool. */
export type DefinedTool<Extra = unknown> = Tool & {
  description: string;
  /** Validates `args`, fills in defaults and calls the handler. A failure of either is a result. */
  run(args: Arguments | undefined, ...extra: ExtraParameter<Extra>): Promise<CallToolResult>;
};

type ExtraParameter<Extra> = undefined extends Extra ? [extra?: Extra] : [extra: Extra];

/** A handler's types promise it JavaScript numbers. */
const WOULD_ROUND = "an integer beyond 2^53 cannot reach this tool with all its digits";

/** Makes an MCP tool from a block and a handler, whose arguments TypeScript infers. */
export function defineTool<
  const Input extends Block,
  const Output extends Block | undefined = undefined,
  Extra = unknown,
>(definition: ToolDefinition<Input, Output, Extra>): DefinedTool<Extra> {
  const { input, output, handler, onError, ...fields } = definition;
  // Anything else passes into the tool, as MCP may give tools more fields.
  refuseUnknownHooks(fields, ["handler", "onError"]);
  demandHook(onError, "onError");
  if (typeof handler !== "function") {
    throw new ToolshapeError("invalid-input", `the tool \`${fields.name}\` needs a \`handler\``);
  }
  const inputSchema: InputSchema = compose(input as Block);
  const tool = { ...fields, inputSchema, ...(output && { outputSchema: outcomeSchema(output) }) };
  const gate = gateFor(tool);
  const advertisedName = gate.tools[0]?.name ?? tool.name;

  async function run(args: Arguments | undefined, extra?: Extra): Promise<CallToolResult> {
    const call = gate.call(advertisedName, args);
    if (!call.ok) return call.result;
    if (holdsLongInteger(call.arguments)) return failure(WOULD_ROUND);
    const valid = call.arguments as Infer<Input>;
    let hasReturned = false;
    try {
      const issues = (await askLibrary(input, valid))?.issues;
      if (issues !== undefined) return refused(issues).result;
      const data = await handler(valid, extra as Extra);
      hasReturned = true;
      const returned = stringify(data, "the handler's data");
      return parseKeepingDigits(engine.enter((wasm) => wasm.compose_outcome(returned)));
    } catch (error) {
      try {
        await onError?.(error, { name: tool.name, arguments: valid });
      } catch {
        // A broken hook must not cost the model its answer.
      }
      return hasReturned ? withoutData(error) : failure(error);
    }
  }
  return { ...tool, run };
}

/** The handler has done its work, and a failure would have the model repeat it. */
function withoutData(error: unknown): CallToolResult {
  const cause = failure(error).structuredContent.error;
  const note = `the tool ran, but what it returned cannot be sent: ${cause}`;
  const structuredContent = { success: true, error: null, note };
  return {
    content: [{ type: "text", text: JSON.stringify(structuredContent) }],
    structuredContent,
  };
}

function holdsLongInteger(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return value instanceof LongInteger || Object.values(value).some(holdsLongInteger);
}

function outcomeSchema(output: Block): JsonSchema {
  const data = schemaText(output, "output");
  return parseKeepingDigits(engine.enter((wasm) => wasm.compose_outcome_schema(data)));
}

/** A tool that cannot be used is reported when it is defined, not when it is first called. */
function gateFor(tool: Tool): Toolset {
  const gate = fit([tool], { target: "mcp", applyDefaults: true });
  if (gate.tools.length > 0) return gate;
  const reason = gate.findings.find(({ grade }) => grade === "error")?.message;
  throw new ToolshapeError("invalid-input", `the tool \`${tool.name}\` cannot be used: ${reason}`);
}
