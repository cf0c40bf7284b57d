import { ToolshapeError } from "./error.js";
import { documentText, plainOptions } from "./json.js";
import { reader } from "./openapi-reader.js";
import type { Catalog, Limits, SelectionOptions } from "./types.js";

export type { HttpReply, HttpRequest, Selection } from "./types.js";

export interface OpenAPIOptions extends SelectionOptions {
  /** OpenAPI 3.0, 3.1 or 3.2 or Swagger 2.0: JSON or YAML text, or the parsed object. */
  document: string | object;
  /** The document's name, for findings and for files that refer back to it. */
  fileName?: string | undefined;
  /** The files that references lead to, by relative path or URL. Nothing is read or fetched. */
  files?: Readonly<Record<string, string | object>> | undefined;
  /** Parameters and body fields that are no arguments, because the sender supplies them. */
  omitParameters?: readonly string[] | undefined;
  /** Gives each tool an `outputSchema`. Default: false. */
  outputSchemas?: boolean | undefined;
  /** Arguments to mirror into `Mcp-Param-*` headers, as in `{ owner: "Owner" }`. */
  headers?: Readonly<Record<string, string>> | undefined;
  limits?: Limits | undefined;
}

/**
 * Makes a tool of each operation. Hand the catalog to `fit`, or save it as JSON.
 *
 * An operation that cannot be used is left out, with an error in the catalog's `findings`.
 *
 * @throws {ToolshapeError} If the document or an option is unusable.
 */
export function fromOpenAPI(options: OpenAPIOptions): Catalog {
  const { document, files, ...rest } = options ?? {};
  if (document === undefined) {
    const message = "option `document`: give the description, as in `fromOpenAPI({ document })`";
    throw new ToolshapeError("invalid-option", message);
  }
  const text = textOf(document, "the document");
  const texts = Object.entries(files ?? {}).map(([name, file]) => [name, textOf(file, name)]);
  const plain = { ...(plainOptions(rest) as object), files: Object.fromEntries(texts) };
  return JSON.parse(reader.enter((wasm) => wasm.openapi_catalog(text, plain)));
}

/** Bytes are what `readFile` gives without an encoding. */
function textOf(file: unknown, what: string): string {
  return file instanceof Uint8Array ? new TextDecoder().decode(file) : documentText(file, what);
}
