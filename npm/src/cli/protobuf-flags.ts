// The flags and files that stand for the options of `fromProtobuf`.

import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import type { ProtobufEncoding, ProtobufOptions } from "../protobuf.js";
import { addLimit, addMirror, append } from "./flag-values.js";
import { filesIn, isFolder } from "./folders.js";
import { readBytes, readText } from "./input.js";
import { UsageError } from "./output.js";
import { addSelectionFlags, type SelectionFlags } from "./selection-flags.js";

const PROTO_FILE = /\.proto$/i;
const STANDARD_INPUT = "-";

/** Finds more than the imports, such as one in a comment. The compiler reads only the real ones. */
const IMPORT = /\bimport\s*(?:(?:public|weak)\s*)?["']([^"'\n]+)["']/g;

/** What {@link addProtobufFlags} parses. */
export interface ProtobufFlags extends SelectionFlags {
  protoPath?: string[];
  service?: string[];
  encoding?: ProtobufEncoding;
  checkMaskPaths: boolean;
  outputSchemas: boolean;
  mirror?: Record<string, string>;
  limit?: Record<string, number>;
}

export function addProtobufFlags(command: Command): Command {
  return addSelectionFlags(command)
    .option("-I, --proto-path <folder>", "a folder that imports start from; repeatable", append)
    .option("--service <name>", "make tools of this service only; repeatable", append)
    .option("--encoding <name>", "protojson, binary or pbjson (default: protojson)")
    .option("--no-check-mask-paths", "check only the syntax of an update_mask")
    .option("--no-output-schemas", "give the tools no outputSchema")
    .option("--mirror <path=Name>", "mirror an argument into a header; repeatable", addMirror)
    .option("--limit <name=value>", "change a limit, as in depth=64; repeatable", addLimit);
}

/** The options for `fromProtobuf`. A path that is no folder or .proto file is a descriptor set. */
export async function protobufOptions(
  paths: string[],
  flags: ProtobufFlags,
): Promise<ProtobufOptions> {
  const { protoPath: includes = [] } = flags;
  for (const folder of includes) {
    if (!(await isFolder(folder))) throw new UsageError(`-I ${folder} is not a folder`);
  }
  const sources: string[] = [];
  const sets: Uint8Array[] = [];
  const folders: string[] = [];
  for (const given of paths) {
    // As with protoc, a path may also be relative to a folder named with -I.
    const path = existsSync(given) ? given : (find(given, includes) ?? given);
    if (await isFolder(path)) {
      const files = await filesIn(path, PROTO_FILE);
      if (files.length === 0) throw new UsageError(`${path} has no .proto file`);
      sources.push(...files);
      folders.push(path);
    } else if (path === STANDARD_INPUT || PROTO_FILE.test(path)) {
      sources.push(path);
    } else {
      sets.push(await readBytes(path));
    }
  }
  const roots = new Set([
    ...includes,
    ...folders,
    ".",
    ...sources.map(dirname),
    ...sources.flatMap(foldersAround),
  ]);
  return {
    ...(await readSources(sources, [...roots])),
    // Encoded messages merge when they are joined.
    descriptorSet: sets.length > 0 ? Buffer.concat(sets) : undefined,
    services: flags.service,
    encoding: flags.encoding,
    checkMaskPaths: flags.checkMaskPaths,
    outputSchemas: flags.outputSchemas,
    include: flags.include,
    exclude: flags.exclude,
    headers: flags.mirror,
    limits: flags.limit,
  };
}

/** Those below the current folder, innermost first. One is the root of the file's Buf module. */
function foldersAround(path: string): string[] {
  const folder = relative(".", dirname(path));
  return folder === "" || leadsOut(folder) ? [] : [folder, ...foldersAround(folder)];
}

/** Reads the files and what they import. One that is imported goes by the name it is imported by. */
async function readSources(paths: string[], roots: string[]): Promise<ProtobufOptions> {
  const texts = new Map<string, string>();
  for (const path of paths) {
    if (!texts.has(resolve(path))) texts.set(resolve(path), await readText(path));
  }
  const own = [...texts];
  const imports = new Map<string, string>();
  const importedAs = new Map<string, string>();
  // The loop also visits the files that it adds.
  for (const text of texts.values()) {
    for (const [, name = ""] of text.matchAll(IMPORT)) {
      const path = imports.has(name) || leadsOut(name) ? undefined : find(name, roots);
      if (path === undefined) continue;
      const imported = texts.get(resolve(path)) ?? (await readText(path));
      texts.set(resolve(path), imported);
      importedAs.set(resolve(path), name);
      imports.set(name, imported);
    }
  }
  const files = new Map<string, string>();
  for (const [path, text] of own) {
    const name = importedAs.get(path) ?? nameOf(path, roots);
    files.set(name, text);
    imports.delete(name);
  }
  return { files: Object.fromEntries(files), imports: Object.fromEntries(imports) };
}

/** The path from the first root that it lies under, unless an earlier root has a file of that name. */
function nameOf(path: string, roots: string[]): string {
  if (path === resolve(STANDARD_INPUT)) return "stdin";
  const names = roots.map((root) => relative(root, path).split(sep).join("/"));
  return names.find((name) => !leadsOut(name) && resolve(find(name, roots) ?? "") === path) ?? path;
}

function find(name: string, roots: string[]): string | undefined {
  return roots.map((root) => join(root, name)).find((path) => existsSync(path));
}

function leadsOut(name: string): boolean {
  return isAbsolute(name) || name.split(/[/\\]/).includes("..");
}
