// The flags and files that stand for the options of `fromGraphQL`.

import { resolve } from "node:path";
import type { Command } from "commander";
import { ToolshapeError } from "../error.js";
import type { GraphQLOptions, ScalarMapping } from "../graphql.js";
import { plainScalars } from "../graphql-scalars.js";
import { parseExactly } from "../long-integer.js";
import { addLimit, addMirror, append } from "./flag-values.js";
import { filesIn, isFolder } from "./folders.js";
import { readText, withText } from "./input.js";
import { UsageError } from "./output.js";
import { addSelectionFlags, type SelectionFlags } from "./selection-flags.js";

const MAPPINGS_VARIABLE = "MCP_SCALAR_MAPPINGS";
const GRAPHQL_FILE = /\.(graphqls?|gql)$/i;

type Mappings = Record<string, ScalarMapping>;

/** What {@link addGraphQLFlags} parses. */
export interface GraphQLFlags extends SelectionFlags {
  schema: string[];
  scalar?: string[];
  scalars?: string;
  naming?: GraphQLOptions["naming"];
  excludeMutations?: true;
  nonNullInputObjects?: true;
  outputSchemas?: true;
  mirror?: Record<string, string>;
  limit?: Record<string, number>;
}

export function addGraphQLFlags(command: Command): Command {
  return addSelectionFlags(command)
    .requiredOption(
      "--schema <path>",
      "SDL, a folder of it, or introspection JSON; repeatable",
      append,
    )
    .option("--scalar <Name:type>", "what a custom scalar takes; repeatable", append)
    .option("--scalars <file>", "a JSON object that maps scalars to types or JSON Schemas")
    .option("--naming <style>", "operation, cosmo or cosmo-unprefixed (default: operation)")
    .option("--exclude-mutations", "leave mutations out")
    .option("--non-null-input-objects", "have input-object variables refuse null, as Cosmo does")
    .option("--output-schemas", "give each tool an outputSchema")
    .option("--mirror <path=Name>", "mirror an argument into a header; repeatable", addMirror)
    .option("--limit <name=value>", "change a limit, as in depth=64; repeatable", addLimit)
    .addHelpText(
      "after",
      `\nA scalar's type is string, integer, number, boolean, object, array or any.\n` +
        `${MAPPINGS_VARIABLE}=Foo:object,BigInt:integer maps scalars too. ` +
        "The file overrides it, and --scalar overrides both.",
    );
}

/** The options for `fromGraphQL`. `operations` are files and folders. */
export async function graphQLOptions(
  operations: string[],
  flags: GraphQLFlags,
): Promise<GraphQLOptions> {
  const scalars = await readScalars(flags);
  return {
    schema: await readSources(flags.schema),
    operations: await readSources(operations, flags.schema),
    scalars,
    naming: flags.naming,
    excludeMutations: flags.excludeMutations,
    nonNullInputObjects: flags.nonNullInputObjects,
    outputSchemas: flags.outputSchemas,
    include: flags.include,
    exclude: flags.exclude,
    headers: flags.mirror,
    limits: flags.limit,
  };
}

/** Mappings that are not checked yet, and where the user gave them. */
interface Source {
  mappings: unknown;
  origin: string;
}

async function readScalars({ scalar = [], scalars: file }: GraphQLFlags): Promise<Mappings> {
  const sources = [
    ...fromPairs(process.env[MAPPINGS_VARIABLE] ?? "", MAPPINGS_VARIABLE),
    ...(file === undefined ? [] : [{ mappings: await withText(file, parseExactly), origin: file }]),
    ...fromPairs(scalar.join(","), "--scalar"),
  ];
  const merged: [string, ScalarMapping][] = [];
  for (const source of sources) merged.push(...Object.entries(await checked(source)));
  return Object.fromEntries(merged);
}

function fromPairs(pairs: string, origin: string): Source[] {
  const entries = pairs.split(",").map((entry) => entry.trim());
  return entries.filter(Boolean).map((entry) => {
    const [name, word, ...rest] = entry.split(":").map((part) => part.trim());
    if (!name || word === undefined || rest.length > 0) {
      throw new UsageError(`${origin}: write \`${entry}\` as Name:type, such as BigInt:integer`);
    }
    return { mappings: { [name]: word }, origin };
  });
}

async function checked({ mappings, origin }: Source): Promise<Mappings> {
  const { generators } = await import("../generators.js");
  try {
    const plain = plainScalars(mappings as Mappings);
    generators.enter((wasm) => wasm.graphql_check_scalars(plain));
    return mappings as Mappings;
  } catch (error) {
    throw error instanceof ToolshapeError ? new UsageError(`${origin}: ${error.message}`) : error;
  }
}

/** Each file's text by its path. A file is read once, however often it is named. */
async function readSources(
  paths: string[],
  except: string[] = [],
): Promise<Record<string, string>> {
  const seen = new Set<string>();
  const texts = new Map<string, string>();
  for (const path of paths) {
    for (const file of await filesAt(path, except)) {
      if (seen.has(resolve(file))) continue;
      seen.add(resolve(file));
      texts.set(file, await readText(file));
    }
  }
  return Object.fromEntries(texts);
}

/** The GraphQL files in a folder and below it, in a fixed order. Any other path stands for itself. */
async function filesAt(path: string, except: string[]): Promise<string[]> {
  if (path === "-" || !(await isFolder(path))) return [path];
  const skipped = new Set(except.map((file) => resolve(file)));
  const files = (await filesIn(path, GRAPHQL_FILE)).filter((file) => !skipped.has(resolve(file)));
  if (files.length === 0) throw new UsageError(`${path} has no .graphql or .gql file`);
  return files;
}
