// Reads the files that a command names. `-` is standard input.

import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import { ToolshapeError } from "../error.js";
import { peek } from "../mcp/rpc.js";
import type { Finding, Location } from "../types.js";
import { type Document, documentOf } from "./documents/document.js";
import { printFindings } from "./findings.js";
import { UsageError } from "./output.js";

/** The default of `limits.inputBytes`. */
export const DEFAULT_INPUT_BYTES = 32 * 1024 * 1024;

export const TOOLS_HELP =
  "MCP tools, a catalog, a vendor's declarations or a schema, in JSON, JSON Lines, YAML, Markdown or an event stream; - for stdin";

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

/** The file as JSON, whichever way it was saved. `name` is what to call it. */
export async function readDocument(path: string, name = path): Promise<Document> {
  const document = await parseDocument(await readText(path), name);
  if (!isOpenAPI(document.json)) return document;
  throw new UsageError(
    `${label(name)}: this is an OpenAPI description; make its tools with \`toolshape openapi\``,
  );
}

export function isOpenAPI(json: string): boolean {
  if (!/"(openapi|swagger)"\s*:/.test(json)) return false;
  const top = peek(json) as { openapi?: unknown; swagger?: unknown; tools?: unknown };
  return (top.openapi ?? top.swagger) !== undefined && top.tools === undefined;
}

export function parseDocument(text: string, name: string): Promise<Document> {
  return documentOf(text, name).catch((error) => {
    throw named(name, error);
  });
}

export function readJson(path: string): Promise<unknown> {
  return withText(path, JSON.parse);
}

/**
 * Hands `read` what the file holds as JSON text, and names the file in an error about that text.
 * `warn` gets the findings about the text itself, such as a repeated key.
 */
export async function withText<T>(
  path: string,
  read: (json: string) => T,
  warn: (findings: Finding[]) => void = (findings) => printFindings(findings, { verbose: true }),
): Promise<T> {
  const document = await readDocument(path);
  warn(warningsIn(document, path));
  return naming(path, () => read(document.json));
}

export function warningsIn({ warnings }: Document, path: string): Finding[] {
  const file = path === "-" ? "stdin" : path;
  return warnings.map((it) => ({ ...it, location: { file, ...(it.location as Location) } }));
}

/** Runs `read`, and names the file in an error about its text. */
export function naming<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw named(path, error);
  }
}

function named(path: string, error: unknown): unknown {
  if (!(error instanceof ToolshapeError) || error.kind === "invalid-option") return error;
  return new UsageError(`${label(path)}: ${error.message}`, { cause: error });
}

function label(path: string): string {
  return path === "-" ? "standard input" : path;
}
