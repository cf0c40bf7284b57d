// JavaScript values on their way into wasm.

import { type ErrorKind, ToolshapeError } from "./error.js";
import { keepingDigits } from "./hidden-digits.js";
import { stringifyExactly } from "./long-integer.js";

/** Deeper than any `limits.depth` can allow, and shallow enough for the JavaScript stack. */
const DEEPEST = 1024;

/** `value` as JSON text, with `undefined` as null. `what` names it in an error. */
export function stringify(value: unknown, what: string, kind: ErrorKind = "invalid-input"): string {
  try {
    return keepingDigits(stringifyAnyDepth, value) ?? "null";
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new ToolshapeError(kind, `${what} cannot be written as JSON: ${reason}`, { cause });
  }
}

/** A document that the user may give as a value or as JSON text. */
export function documentText(document: unknown, what: string): string {
  return typeof document === "string" ? document : stringify(document, what);
}

/** A copy of `options` that holds only JSON, so no `undefined`, getter or later change counts. */
export function plainOptions(options: object | undefined): unknown {
  const json = stringify(options ?? {}, "the options", "invalid-option");
  if (json.includes("null") && holdsNonFinite(options)) {
    const message = "an option holds NaN or Infinity; for no limit, give Number.MAX_SAFE_INTEGER";
    throw new ToolshapeError("invalid-option", message);
  }
  return JSON.parse(json);
}

/** Whether `value` holds NaN or an infinity, which `JSON.stringify` passes off as null. */
export function holdsNonFinite(value: unknown, depth = 0): boolean {
  if (typeof value === "number") return !Number.isFinite(value);
  if (typeof value !== "object" || value === null) return false;
  if ("toJSON" in value && typeof value.toJSON === "function") return false;
  return depth < DEEPEST && Object.values(value).some((it) => holdsNonFinite(it, depth + 1));
}

/** Checks a parameter that wasm takes as a string. */
export function text(value: unknown, what: string): string {
  if (typeof value === "string") return value;
  throw new ToolshapeError("invalid-input", `${what} must be a string, not ${typeof value}`);
}

/** What overflows the stack is cut short, so that the core can refuse it in its usual words. */
function stringifyAnyDepth(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch (error) {
    // A bigint is a TypeError. So is a cycle, which the second try throws again.
    if (error instanceof TypeError) return stringifyExactly(value);
    if (!(error instanceof RangeError)) throw error;
    const depths = new WeakMap<object, number>();
    return JSON.stringify(value, function (this: object, _key, member: unknown) {
      if (typeof member !== "object" || member === null) return member;
      const depth = (depths.get(this) ?? 0) + 1;
      depths.set(member, depth);
      return depth > DEEPEST ? null : member;
    });
  }
}
