import { parseCatalog } from "./catalog.js";
import { generators } from "./generators.js";
import { plainScalars } from "./graphql-scalars.js";
import { plainOptions } from "./json.js";
import { knownOptions, type OptionKinds } from "./option-names.js";
import type { Catalog, JsonSchema, Limits, SelectionOptions } from "./types.js";

export type { GraphQLRequest, Selection } from "./types.js";

/** One text, or the texts of several files by their names, which findings then show. */
export type GraphQLSources = string | Readonly<Record<string, string>>;

/** The result of an introspection query, or the whole response that holds it. */
export type Introspection =
  { readonly __schema: object } | { readonly data: { readonly __schema: object } };

/** What a custom scalar takes. Whether it also takes null is up to the GraphQL type around it. */
export type ScalarMapping =
  "string" | "integer" | "number" | "boolean" | "object" | "array" | "any" | JsonSchema;

export interface GraphQLOptions extends SelectionOptions {
  /** SDL in one or several files, or an introspection result. */
  schema: GraphQLSources | Introspection;
  /** Queries and mutations, and the fragments that they share. */
  operations: GraphQLSources;
  /** What custom scalars take, by name. Default: a string, except for those named for JSON. */
  scalars?: Readonly<Record<string, ScalarMapping>> | undefined;
  /**
   * `operation`, the default, keeps `GetUser`. `cosmo` makes it `execute_operation_get_user`, and
   * `cosmo-unprefixed` makes it `get_user`.
   */
  naming?: "operation" | "cosmo" | "cosmo-unprefixed" | undefined;
  /** Leaves mutations out. Default: false. */
  excludeMutations?: boolean | undefined;
  /** Refuses null for any variable that is an input object. Default: false. */
  nonNullInputObjects?: boolean | undefined;
  /** Gives each tool an `outputSchema`. Default: false. */
  outputSchemas?: boolean | undefined;
  /** Arguments to mirror into `Mcp-Param-*` headers, as in `{ "input.region": "Region" }`. */
  headers?: Readonly<Record<string, string>> | undefined;
  limits?: Limits | undefined;
}

const OPTIONS: OptionKinds<GraphQLOptions> = {
  schema: "json",
  operations: "json",
  include: "json",
  exclude: "json",
  scalars: "json",
  naming: "json",
  excludeMutations: "json",
  nonNullInputObjects: "json",
  outputSchemas: "json",
  headers: "json",
  limits: "json",
};

/**
 * Makes a tool of each query and mutation. Hand the catalog to `fit`, or save it as JSON.
 *
 * An operation that cannot be used is left out, with an error in the catalog's `findings`.
 *
 * @throws {ToolshapeError} If the schema or an option is unusable.
 */
export function fromGraphQL(options: GraphQLOptions): Catalog {
  const { schema, scalars, ...rest } = knownOptions(options, OPTIONS);
  const plain = {
    // A string is plain already, and copying a large schema would take a tenth of the time.
    ...(typeof schema === "string" ? { schema } : (plainOptions({ schema }) as object)),
    ...(plainOptions(rest) as object),
    ...(scalars !== undefined && { scalars: plainScalars(scalars) }),
  };
  return parseCatalog(generators.enter((wasm) => wasm.graphql_catalog(plain)));
}
