// What the commands that make catalogs share.

import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { InvalidArgumentError } from "commander";
import { UsageError } from "./output.js";

/** The files with a matching name in a folder and below it, in a fixed order. */
export async function filesIn(folder: string, pattern: RegExp): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: Error) => {
    throw new UsageError(`cannot read ${folder}: ${error.message}`);
  });
  const visible = entries.filter(({ name }) => !name.startsWith(".") && name !== "node_modules");
  const found = visible.map((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesIn(path, pattern);
    return pattern.test(entry.name) ? [path] : [];
  });
  return (await Promise.all(found)).flat().sort();
}

export async function isFolder(path: string): Promise<boolean> {
  // Reading the path as a file reports why it cannot be read.
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

export function add(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function addMirror(
  setting: string,
  earlier: Record<string, string> = {},
): Record<string, string> {
  const [, path, name] = /^(.+?)=(.+)$/.exec(setting) ?? [];
  if (path === undefined || name === undefined) {
    throw new InvalidArgumentError("Give an argument and a header, as in input.region=Region.");
  }
  return { ...earlier, [path]: name };
}
