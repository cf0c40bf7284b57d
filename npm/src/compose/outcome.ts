// Results of one shape for all of a server's tools.

import { engine } from "../engine.js";
import { parseKeepingDigits } from "../hidden-digits.js";
import { stringify } from "../json.js";

/** The `CallToolResult` that {@link success} builds. */
export type Success<Data, Context = unknown> = {
  content: [{ type: "text"; text: string }];
  structuredContent: { success: true; error: null; data: Data } & Context;
};

/** The `CallToolResult` that {@link failure} builds. */
export type Failure<Context = unknown> = {
  content: [{ type: "text"; text: string }];
  structuredContent: { success: false; error: string } & Context;
  isError: true;
};

/** A result that says `success: true`, with `data` and the fields of `context`. */
export function success<Data, Context extends object = object>(
  data: Data,
  context?: Context,
): Success<Data, Context> {
  const [json, fields] = [stringify(data, "the data"), contextText(context)];
  return parseKeepingDigits(engine.enter((wasm) => wasm.compose_success(json, fields)));
}

/** A result that says `success: false`, with the error's message and the fields of `context`. */
export function failure<Context extends object = object>(
  error: unknown,
  context?: Context,
): Failure<Context> {
  const [message, fields] = [messageOf(error), contextText(context)];
  return parseKeepingDigits(engine.enter((wasm) => wasm.compose_failure(message, fields)));
}

function contextText(context: object | undefined): string | undefined {
  return context === undefined ? undefined : stringify(context, "the context");
}

/** Only the message is shown to the model: never a stack, nor the other fields of what was thrown. */
function messageOf(error: unknown): string {
  const message = typeof error === "object" ? (error as Partial<Error> | null)?.message : error;
  return message === undefined || message === "" ? "the tool failed" : String(message);
}
