// Since revision 2026-07-28, HTTP headers repeat parts of a request. A client on stdio sends none.

import type { RpcMessage } from "../../../mcp/rpc.js";

/** By method, the parameter that `Mcp-Name` repeats. */
const NAME_PARAMETERS: [RegExp, string][] = [
  [/^(tools\/call|prompts\/get|events\/(poll|stream|subscribe|unsubscribe))$/, "name"],
  [/^resources\/read$/, "uri"],
  [/^tasks\/(get|update|cancel)$/, "taskId"],
];

export function headersRepeating({ method, params }: RpcMessage): Record<string, string> {
  const revision = params?._meta?.["io.modelcontextprotocol/protocolVersion"];
  if (typeof revision !== "string" || typeof method !== "string") return {};
  const [, parameter] = NAME_PARAMETERS.find(([methods]) => methods.test(method)) ?? [];
  const name = parameter && params?.[parameter];
  return {
    "mcp-protocol-version": revision,
    "mcp-method": method,
    ...(typeof name === "string" && { "mcp-name": headerValue(name) }),
  };
}

function headerValue(text: string): string {
  const isPlain =
    /^[\t -~]+$/.test(text) && text === text.trim() && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}
