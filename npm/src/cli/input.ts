// Reads the files that a command names. `-` is standard input.

import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import { ToolshapeError } from "../error.js";
import { check } from "../toolset.js";
import { UsageError } from "./output.js";

/** The default of `limits.inputBytes`. */
export const DEFAULT_INPUT_BYTES = 32 * 1024 * 1024;

let hasReadStandardInput = false;

export async function readBytes(path: string): Promise<Uint8Array> {
  if (path === "-") {
    if (hasReadStandardInput) throw new UsageError("only one input can be `-`");
    hasReadStandardInput = true;
    return buffer(process.stdin);
  }
  try {
    return await readFile(path);
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new UsageError(`cannot read ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`);
  }
}

/** The file's text, without a byte-order mark. */
export async function readText(path: string): Promise<string> {
  const bytes = await readBytes(path);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(`${label(path)} is not UTF-8 text; save it as UTF-8`);
  }
}

export function readJson(path: string): Promise<unknown> {
  return withText(path, (text) => {
    try {
      return JSON.parse(text);
    } catch (error) {
      // The core finds the same fault, and unlike `JSON.parse` always gives its line and column.
      check(text);
      throw error;
    }
  });
}

/** Hands the file's text to `read`, and names the file in an error about that text. */
export async function withText<T>(path: string, read: (text: string) => T): Promise<T> {
  const text = await readText(path);
  return naming(path, () => read(text));
}

/** Runs `read`, and names the file in an error about its text. */
export function naming<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ToolshapeError) || error.kind === "invalid-option") throw error;
    throw new UsageError(`${label(path)}: ${error.message}`);
  }
}

function label(path: string): string {
  return path === "-" ? "standard input" : path;
}
