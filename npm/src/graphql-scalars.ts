// The option `scalars` on its way into wasm.

import { plainOptions, stringify } from "./json.js";

/** A schema with a long integer crosses as JSON text, since as a value it would be rounded. */
export function plainScalars(scalars: Readonly<Record<string, unknown>>): unknown {
  const plain = plainOptions({ scalars }) as { scalars: Record<string, unknown> };
  for (const [name, mapping] of Object.entries(scalars ?? {})) {
    const json = stringify(mapping, "the scalars", "invalid-option");
    if (json.startsWith("{") && /\d{16}/.test(json)) plain.scalars[name] = json;
  }
  return plain.scalars;
}
