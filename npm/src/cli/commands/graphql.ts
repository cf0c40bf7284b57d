import type { Command } from "commander";
import { addGraphQLFlags, type GraphQLFlags, graphQLOptions } from "../graphql-flags.js";
import { printCatalog } from "../print-catalog.js";

export function addGraphQL(program: Command): void {
  const command = program
    .command("graphql")
    .description("print a catalog with a tool for each GraphQL operation, for `fit` to read")
    .argument("<operations...>", "files, or folders of .graphql and .gql files; - for stdin");
  addGraphQLFlags(command).action(run);
}

async function run(operations: string[], flags: GraphQLFlags): Promise<void> {
  // Only here, so that other commands do not load its wasm.
  const { fromGraphQL } = await import("../../graphql.js");
  const catalog = fromGraphQL(await graphQLOptions(operations, flags));
  // Each message already starts with its place.
  const findings = catalog.findings.map(({ location: _, ...finding }) => finding);
  printCatalog(catalog, findings, flags.limit);
}
