// A file's text as JSON, whichever way it was saved. Plain JSON loads no parser.

import { ToolshapeError } from "../../error.js";
import type { Finding } from "../../types.js";
import { combine, TOOL_SIGN } from "./combine.js";
import { type Key, type Node, type Parsed, regionsIn, TextFault } from "./tree.js";
import { afterHttpHeads, type Block, eventsIn, fencesIn } from "./wrappers.js";

export interface Document {
  /** As it is in the file. */
  text: string;
  json: string;
  /** About the text itself. Their locations name no file. */
  warnings: Finding[];
  /** It is missing where plain JSON nests too deeply for the parser. */
  tree(): Promise<Node | undefined>;
}

/** A longer text goes straight to the core, which refuses it unless `inputBytes` is raised. */
const MAX_INSPECTED = 32 * 2 ** 20;
/** Not every `[`, since a line of a log often starts with one. */
const JSON_START = /^\s*(\{|\[\s*([{[\]"'/]|$)|\/[/*])/;

const FORMS = "give JSON, JSON Lines, YAML, Markdown with a code block, or an event stream";
const NO_DATA = `${FORMS}; to check a server, give --url or its command after \`--\``;

/**
 * The content decides the format. The extension in `name` only settles what the content leaves open.
 *
 * @throws {ToolshapeError} If the text cannot be read.
 */
export async function documentOf(text: string, name: string): Promise<Document> {
  const asItIs = { text, json: text, warnings: [], tree: () => treeOfJson(text) };
  const plain = text.length > MAX_INSPECTED ? "plain" : inspectJson(text);
  if (plain === "plain") return asItIs;
  try {
    const [root, repeats] = await parse(text, name);
    return { text, json: root.json, warnings: warningsOf(repeats, text), tree: async () => root };
  } catch (fault) {
    if (!(fault instanceof TextFault)) throw fault;
    // It is valid JSON, so the core judges it, and leaves out only a tool that is too deep.
    if (plain === "may repeat keys") return asItIs;
    throw explained(fault, text);
  }
}

async function treeOfJson(text: string): Promise<Node | undefined> {
  const parsed: Parsed = { values: [], repeats: [], aliased: 0 };
  await parseBlock({ text, start: 0, syntax: "json" }, parsed).catch((error) => {
    if (!(error instanceof TextFault)) throw error;
  });
  return parsed.values[0];
}

/** Anything but JSON gives `undefined`, and so does a JSON-RPC batch, which the core does not take. */
function inspectJson(text: string): "plain" | "may repeat keys" | undefined {
  let root: unknown;
  try {
    root = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (Array.isArray(root) && root[0]?.jsonrpc !== undefined) return undefined;
  return keysInText(text) === keysInValue(root) ? "plain" : "may repeat keys";
}

/** Counts the colons that follow a quote. A string that starts with one counts too. */
function keysInText(json: string): number {
  let keys = 0;
  for (let colon = json.indexOf(":"); colon !== -1; colon = json.indexOf(":", colon + 1)) {
    let quote = colon - 1;
    while (json.charCodeAt(quote) <= 0x20) quote--;
    if (json[quote] !== '"') continue;
    let backslashes = 0;
    while (json[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) keys++;
  }
  return keys;
}

function keysInValue(root: unknown): number {
  let keys = 0;
  const pending = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value !== "object" || value === null) continue;
    const members = Array.isArray(value) ? value : Object.values(value);
    if (members !== value) keys += members.length;
    for (const member of members) if (typeof member === "object") pending.push(member);
  }
  return keys;
}

async function parse(text: string, name: string): Promise<[root: Node, repeats: Key[]]> {
  const body = afterHttpHeads(text);
  const events = eventsIn(body);
  const parsed: Parsed = { values: [], repeats: [], aliased: 0 };
  for (const block of events ?? blocksIn(body, name)) await parseBlock(block, parsed);
  if (events === undefined && parsed.values.length === 0) throw new TextFault("it is empty", FORMS);
  const scalar = parsed.values.find(({ members, items }) => !members && !items);
  if (scalar) throw new TextFault("plain text", NO_DATA, scalar.start);
  return [combine(parsed.values, events !== undefined), parsed.repeats];
}

function blocksIn(body: Block, name: string): Block[] {
  // A fence in a YAML description is indented.
  if (/\.(mdx?|markdown)$/i.test(name) || /^(```|~~~)/m.test(body.text)) {
    const blocks = fencesIn(body);
    const withTools = blocks.filter(({ text }) => TOOL_SIGN.test(text));
    if (withTools.length > 0) return withTools;
    if (blocks.length === 1) return blocks;
    if (blocks.length > 0 || !TOOL_SIGN.test(body.text)) {
      throw new TextFault(
        "this Markdown has no code block of tools",
        "put them into one marked json",
      );
    }
  }
  if (/^\s*<[!?a-z]/i.test(body.text)) {
    throw new TextFault("this is HTML or XML, perhaps a page of an error or a login", NO_DATA);
  }
  return [{ ...body, syntax: /\.ya?ml$/i.test(name) ? "yaml" : undefined }];
}

async function parseBlock({ text, start, syntax }: Block, parsed: Parsed): Promise<void> {
  // Broken JSON must not pass for YAML, which would read Python's None as a string.
  const isJson = syntax ? syntax === "json" : JSON_START.test(text);
  const parser = isJson
    ? (await import("./json.js")).parseJson
    : (await import("./yaml.js")).parseYaml;
  const jsonAt = isJson || syntax ? -1 : text.search(/^(\{\s*"|\[\s*\{)/m);
  if (jsonAt > 0 && !/^(#|---)/.test(text)) {
    const advice = "remove what comes before, and send a server's log to standard error";
    throw new TextFault("other text stands before the JSON that starts", advice, start + jsonAt);
  }
  try {
    parser(text, start, parsed);
  } catch (error) {
    if (error instanceof RangeError) throw new TextFault("it nests too deeply", "flatten it");
    if (!(error instanceof TextFault) || isJson || syntax || looksLikeYaml(text)) throw error;
    throw new TextFault("this is neither JSON nor YAML", NO_DATA);
  }
}

function looksLikeYaml(text: string): boolean {
  const first = /^(?![ \t]*#)[ \t]*(\S.*)/m.exec(text)?.[1] ?? "";
  return /^(-|%YAML|["']?[\w$-]+["']?:(\s|$))/.test(first);
}

function warningsOf(repeats: Key[], text: string): Finding[] {
  if (repeats.length === 0) return [];
  const regionOf = regionsIn(text);
  return repeats.map((key) => {
    const { line, column } = regionOf(key);
    return {
      tool: "",
      code: "key-repeated",
      pointer: "",
      message: `the key \`${key.name}\` is repeated, and only its last value counts`,
      grade: "warning",
      location: { line, column },
    };
  });
}

function explained({ message, advice, offset }: TextFault, text: string): ToolshapeError {
  if (offset === undefined) return new ToolshapeError("invalid-input", `${message}; ${advice}`);
  const { line, column } = regionsIn(text)({ start: offset, end: offset });
  const words = `${message} at line ${line}, column ${column}: ${advice}`;
  return new ToolshapeError("invalid-input", words, { location: { line, column } });
}
