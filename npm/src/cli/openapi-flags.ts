// The flags and files that stand for the options of `fromOpenAPI`.

import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import type { Limits } from "../types.js";
import { append } from "./flag-values.js";
import { readText } from "./input.js";
import { say, UsageError } from "./output.js";
import { addSelectionFlags, type SelectionFlags } from "./selection-flags.js";

const DESCRIPTION_FILE = /\.(json|ya?ml)$/i;

/** What {@link addOpenAPIFlags} parses, and what each command that reads a description adds. */
export interface OpenAPIFlags extends SelectionFlags {
  omitParameter?: string[];
  outputSchemas?: true;
  root?: string;
  mirror?: Record<string, string>;
  limit?: Record<string, number>;
}

export function addOpenAPIFlags(command: Command): Command {
  return addSelectionFlags(command)
    .option("--omit-parameter <name>", "a parameter that is no argument; repeatable", append)
    .option("--output-schemas", "give each tool an outputSchema")
    .option("--root <folder>", "where referenced files may be (default: the description's folder)");
}

export function hasOpenAPIFlags(flags: OpenAPIFlags): boolean {
  const { include, exclude, omitParameter, outputSchemas, root } = flags;
  return (include ?? exclude ?? omitParameter ?? outputSchemas ?? root) !== undefined;
}

/** The catalog's JSON for the description at `path`, which has this text. */
export async function openAPICatalog(
  path: string,
  document: string,
  flags: OpenAPIFlags,
): Promise<string> {
  // Only here, so that other commands do not load its wasm.
  const { catalogJson } = await import("../openapi-catalog.js");
  // Names start from the description, so that a catalog is the same from any working folder.
  const fileName = path === "-" ? "" : basename(path);
  const root = flags.root ?? (path === "-" ? undefined : dirname(path));
  const folder = path === "-" ? (root ?? ".") : dirname(path);
  const files = new Map([[fileName, document]]);
  if (root !== undefined) await addReferenced(files, folder, root, flags.limit ?? {});
  files.delete(fileName);
  return catalogJson({
    document,
    fileName,
    files: Object.fromEntries(files),
    include: flags.include,
    exclude: flags.exclude,
    omitParameters: flags.omitParameter,
    outputSchemas: flags.outputSchemas,
    headers: flags.mirror,
    limits: flags.limit,
  });
}

/**
 * Reads the files that `files` refer to, and so on. A description from elsewhere must not get any
 * file of this machine into a tool, so only JSON and YAML under `root` is read.
 */
async function addReferenced(
  files: Map<string, string>,
  folder: string,
  root: string,
  limits: Limits,
): Promise<void> {
  const { reader } = await import("../openapi-reader.js");
  const realRoot = await realpath(root).catch(() => {
    throw new UsageError(`cannot read the folder ${root}`);
  });
  const [seen, read] = [new Set(files.keys()), new Map<string, number>()];
  // A map's iterator also reaches the entries that are added meanwhile.
  for (const [from, text] of files) {
    for (const name of reader.enter((wasm) => wasm.openapi_references(from, text, limits))) {
      if (seen.has(name) || !DESCRIPTION_FILE.test(name) || name.includes("://")) continue;
      seen.add(name);
      const real = await realpath(resolve(folder, name)).catch(() => undefined);
      if (real === undefined) continue;
      const within = relative(realRoot, real);
      // A link to a folder above it would give one file ever longer names.
      const times = (read.get(real) ?? 0) + 1;
      read.set(real, times);
      if (isAbsolute(within) || within.split(sep)[0] === "..") {
        say(`warning: ${name} is not read, since it is outside ${root}; allow it with --root`);
      } else if (times <= 4) {
        files.set(name, await readText(real));
      }
    }
  }
}
