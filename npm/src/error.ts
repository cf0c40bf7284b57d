import type { Location } from "./types.js";

/** What kind of mistake a {@link ToolshapeError} reports. Later versions may add kinds. */
export type ErrorKind =
  /** Text that should be JSON is not. */
  | "invalid-json"
  /** A document is well formed, but is not what the operation takes. */
  | "invalid-input"
  /** An option or a target is unknown, or has a value that it cannot have. */
  | "invalid-option"
  /** The toolset has no tool of that name. */
  | "unknown-tool"
  /** The input is past one of the limits. */
  | "limit-exceeded"
  /** In a browser, the package was used before `await init()`. */
  | "not-initialized"
  /** The wasm module failed, as when memory runs out. It has been replaced, so later calls work. */
  | "internal";

/** A programmer's mistake. A model's mistake is a call with `ok: false` instead. */
export class ToolshapeError extends Error {
  override readonly name = "ToolshapeError";
  readonly kind: ErrorKind;
  /** Where in the input text the fault lies, if it lies in one place. */
  readonly location: Location | undefined;

  constructor(
    kind: ErrorKind,
    message: string,
    details: { location?: Location | undefined; cause?: unknown } = {},
  ) {
    super(message, details);
    this.kind = kind;
    this.location = details.location;
  }
}
