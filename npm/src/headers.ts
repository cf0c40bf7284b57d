import { ToolshapeError } from "./error.js";

/** A request's headers: `Headers`, a list of pairs, or an object such as Node's `request.headers`. */
export type HeadersLike =
  | Iterable<readonly [string, string]>
  | Readonly<Record<string, string | readonly string[] | undefined>>;

/** One pair for each value, so that a repeated header stays repeated. */
export function headerPairs(headers: HeadersLike): [string, string][] {
  if (typeof headers !== "object" || headers === null) {
    const message = "the headers must be a `Headers`, a list of pairs or an object";
    throw new ToolshapeError("invalid-input", message);
  }
  const entries = Symbol.iterator in headers ? Array.from(headers) : Object.entries(headers);
  return entries.flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, string] => [String(name), String(value)]),
  );
}
