import type { Command } from "commander";
import { VERBOSE_HELP } from "../findings.js";
import { addGraphQLFlags, type GraphQLFlags, graphQLOptions } from "../graphql-flags.js";
import { type CatalogFlags, printCatalog } from "../print-catalog.js";

export function addGraphQL(program: Command): void {
  const command = program
    .command("graphql")
    .description("print a catalog with a tool for each GraphQL operation, for `fit` to read")
    .argument("<operations...>", "files, or folders of .graphql and .gql files; - for stdin");
  addGraphQLFlags(command).option("--verbose", VERBOSE_HELP).action(run);
}

async function run(operations: string[], flags: GraphQLFlags & CatalogFlags): Promise<void> {
  // Only here, so that other commands do not load its wasm.
  const { fromGraphQL } = await import("../../graphql.js");
  const catalog = fromGraphQL(await graphQLOptions(operations, flags));
  // Each message already starts with its place.
  const findings = catalog.findings.map(({ location: _, ...finding }) => finding);
  printCatalog(catalog, findings, flags);
}
