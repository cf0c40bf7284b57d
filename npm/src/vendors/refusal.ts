import type { RefusalReport } from "../filter.js";

/** The model wrote a call or an output that the source forbids, and could not be asked again. */
export class RefusalError extends Error {
  override readonly name = "RefusalError";
  /** An output's refusal names no tool. None holds the model's values. */
  readonly refusals: RefusalReport[];

  constructor(refusals: RefusalReport[], details?: { cause?: unknown }) {
    const lines = refusals.flatMap(({ tool, errors }) =>
      errors.map(({ path, message }) => `${tool && `${tool}: `}${path}: ${message}`),
    );
    super(`toolshape refused the model's reply: ${lines.join("; ")}`, details);
    this.refusals = refusals;
  }
}
