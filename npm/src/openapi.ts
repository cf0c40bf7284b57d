import { parseCatalog } from "./catalog.js";
import { catalogJson } from "./openapi-catalog.js";
import type { Catalog, Limits, SelectionOptions } from "./types.js";

export type { HttpReply, HttpRequest, Selection } from "./types.js";

export interface OpenAPIOptions extends SelectionOptions {
  /** The OpenAPI or Swagger description, as JSON or YAML text or as an object. */
  document: string | object;
  /** The document's name, for findings and for files that refer back to it. */
  fileName?: string | undefined;
  /** The files that references lead to, by relative path or URL. None is fetched. */
  files?: Readonly<Record<string, string | object>> | undefined;
  /** Parameters and body fields that you supply, so the model does not see them. */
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
  return parseCatalog(catalogJson(options));
}
