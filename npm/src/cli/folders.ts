// Finds source files in folders.

import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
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
