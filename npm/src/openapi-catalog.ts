// An OpenAPI catalog as text, which keeps the digits of a long integer in a schema.

import { ToolshapeError } from "./error.js";
import { documentText, plainOptions } from "./json.js";
import type { OpenAPIOptions } from "./openapi.js";
import { reader } from "./openapi-reader.js";
import { knownOptions, type OptionKinds } from "./option-names.js";

const OPTIONS: OptionKinds<OpenAPIOptions> = {
  document: "json",
  fileName: "json",
  files: "json",
  include: "json",
  exclude: "json",
  omitParameters: "json",
  outputSchemas: "json",
  headers: "json",
  limits: "json",
};

export function catalogJson(options: OpenAPIOptions): string {
  if (options?.document === undefined) {
    const message = "option `document`: give the description, as in `fromOpenAPI({ document })`";
    throw new ToolshapeError("invalid-option", message);
  }
  const { document, files, ...rest } = knownOptions(options, OPTIONS);
  const text = textOf(document, "the document");
  const texts = Object.entries(files ?? {}).map(([name, file]) => [name, textOf(file, name)]);
  const plain = { ...(plainOptions(rest) as object), files: Object.fromEntries(texts) };
  return reader.enter((wasm) => wasm.openapi_catalog(text, plain));
}

/** Bytes are what `readFile` gives without an encoding. */
function textOf(file: unknown, what: string): string {
  return file instanceof Uint8Array ? new TextDecoder().decode(file) : documentText(file, what);
}
