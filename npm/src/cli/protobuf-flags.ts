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
const IMPORT = /\bimport\s*(?:(?:public|weak|option)\s*)?["']([^"'\n]+)["']/g;
const PACKAGE = /\bpackage\s+([\w.]+)\s*;/;
const WORKSPACE_MARKS = ["buf.yaml", "buf.work.yaml", ".git"];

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
  return {
    ...(await readSources(sources, [...includes, ...folders])),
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

/** Reads the files and what they import. One that is imported goes by the name it is imported by. */
async function readSources(paths: string[], given: string[]): Promise<ProtobufOptions> {
  const texts = new Map<string, string>();
  for (const path of paths) {
    if (!texts.has(resolve(path))) texts.set(resolve(path), await readText(path));
  }
  const own = [...texts];
  const modules = own.flatMap(([path, text]) => moduleRoot(path, text) ?? []);
  const around = own.flatMap(([path]) => foldersAround(path, given));
  const roots = [...new Set([...given, ...modules, ...around, "."])];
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
  for (const [path] of own) imports.delete(importedAs.get(path) ?? "");
  const files = new Map<string, string>();
  const taken = new Set(importedAs.values());
  for (const [path, text] of own) {
    const name =
      importedAs.get(path) ?? namesOf(path, text, given).find((it) => !taken.has(it)) ?? path;
    files.set(name, text);
    taken.add(name);
  }
  return { files: Object.fromEntries(files), imports: Object.fromEntries(imports) };
}

/** The folder that a file lies under as its package says, as in `ROOT/hotel/v1/` for `hotel.v1`. */
function moduleRoot(path: string, text: string): string | undefined {
  const folders = PACKAGE.exec(text)?.[1]?.split(".");
  if (folders === undefined) return undefined;
  const root = resolve(path, ...folders.map(() => ".."), "..");
  return join(root, ...folders) === dirname(path) ? root : undefined;
}

/** Innermost first, up to the top of the workspace. Outside any, only the file's own. */
function foldersAround(path: string, given: string[]): string[] {
  const tops = new Set([".", ...given].map((folder) => resolve(folder)));
  const folders: string[] = [];
  for (let folder = dirname(path); !folders.includes(folder); folder = dirname(folder)) {
    folders.push(folder);
  }
  const isTop = (folder: string): boolean =>
    tops.has(folder) || WORKSPACE_MARKS.some((mark) => existsSync(join(folder, mark)));
  return folders.slice(0, Math.max(folders.findLastIndex(isTop), 0) + 1);
}

/** What a file may be called, best first. A catalog holds the name, so none depends on the current folder. */
function namesOf(path: string, text: string, given: string[]): string[] {
  if (path === resolve(STANDARD_INPUT)) return ["stdin"];
  const roots = [...given, moduleRoot(path, text) ?? dirname(path)];
  const names = roots.map((root) => relative(root, path).split(sep).join("/"));
  const endings = path.split(sep).map((_, index, parts) => parts.slice(-index - 1).join("/"));
  return [...names.filter((name) => !leadsOut(name)), ...endings];
}

function find(name: string, roots: string[]): string | undefined {
  return roots.map((root) => join(root, name)).find((path) => existsSync(path));
}

function leadsOut(name: string): boolean {
  return isAbsolute(name) || name.split(/[/\\]/).includes("..");
}
