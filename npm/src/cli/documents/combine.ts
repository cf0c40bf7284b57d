// Makes one list of tools from the several values of a file.

import { arrayNode, type Node, objectNode, TextFault } from "./tree.js";

/** A key that only a tool or a list of functions is likely to have, in JSON or YAML. */
export const TOOL_SIGN =
  /\b(input[-_ ]?schema|parameters\w{0,12}|function(_?declarations)?)["']?\s*:/i;

const member = (node: Node | undefined, name: string): Node | undefined => node?.members?.get(name);
const isMessage = (node: Node): boolean => member(node, "jsonrpc") !== undefined;
const bodyOf = (node: Node): Node => member(node, "result") ?? node;
const listOf = (node: Node): Node[] | undefined =>
  (member(bodyOf(node), "tools") ?? bodyOf(node)).items;

/** Each value is a tool, a list of tools, or a JSON-RPC message or batch. */
export function combine(values: Node[], isEventStream: boolean): Node {
  const all = values.flatMap((value) => (value.items?.some(isMessage) ? value.items : [value]));
  const parts = isEventStream || all.some(isMessage) ? listsInSession(all, isEventStream) : all;
  const [first, last] = [parts[0] as Node, parts.at(-1) as Node];
  if (parts.length === 1) return first;

  const members = new Map([["tools", arrayNode(first, toolsOf(parts))]]);
  const cursor = member(bodyOf(last), "nextCursor");
  if (cursor) members.set("nextCursor", cursor);
  const list = objectNode(first, members);
  // As a server's result, the list is held to MCP's form.
  return parts.every(isMessage) ? objectNode(first, new Map([["result", list]])) : list;
}

/** Leaves out requests, notifications, other replies and lines of a log. */
function listsInSession(values: Node[], isEventStream: boolean): Node[] {
  const lists = values.filter((value) =>
    isEventStream || isMessage(value) ? listOf(value) : TOOL_SIGN.test(value.json),
  );
  if (lists.length > 0) return lists;
  // The core words an error, and takes a result that is one tool.
  const reply = values.findLast((it) => member(it, "error") ?? member(bodyOf(it), "inputSchema"));
  if (reply) return [reply];
  throw new TextFault(
    `this ${isEventStream ? "event stream" : "JSON-RPC"} has no reply to tools/list`,
    "save that reply, or check the server itself with --url or its command after `--`",
  );
}

/** A session may list its tools again. One that is unchanged then counts once. */
function toolsOf(parts: Node[]): Node[] {
  const listedBefore = new Set<string>();
  let pages: Node[][] = [];
  return parts.flatMap((part) => {
    const tools = listOf(part)?.filter(({ json }) => !listedBefore.has(json));
    if (tools === undefined) return [part];
    pages.push(tools);
    if ((member(bodyOf(part), "nextCursor")?.json ?? "null") === "null") {
      for (const { json } of pages.flat()) listedBefore.add(json);
      pages = [];
    }
    return tools;
  });
}
