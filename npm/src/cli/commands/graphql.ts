import type { Command } from "commander";
import { addGraphQLFlags, type GraphQLFlags, graphQLOptions } from "../graphql.js";
import { count, failOnErrors, printFindings, printJson, say, tally } from "../output.js";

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
  printJson(catalog);
  // Each message already starts with its place.
  printFindings(catalog.findings.map(({ location: _, ...finding }) => finding));
  say(`${count(catalog.tools.length, "tool")} made: ${tally(catalog.findings)}`);
  failOnErrors(catalog.findings);
}
