// Tells an `McpServer`, which validates arguments before it runs a handler, from a low-level
// `Server`, which need not. Neither SDK says which it is, and a trial call could run a handler, so
// these are marks that only an `McpServer` leaves. Without them, the published schema decides.

import type { Filter, ServerValidator } from "../filter.js";
import type { RpcMessage } from "./rpc.js";

/** What was found out for each filter that is shared, since all its users serve the same tools. */
export const sharedValidators: WeakMap<Filter, ServerValidator> = new WeakMap();

/**
 * An `McpServer` gives each tool these members in this order, even those that are undefined.
 * Version 1 has no `icons`, and revision 2026-07-28 no `execution`.
 */
const MEMBERS =
  /^name,title,description,inputSchema,annotations,(icons|execution|icons,execution),_meta\b/;

/** From the tools as the server hands them to its transport, before they are serialised. */
export function validatorOfList(tools: unknown[]): ServerValidator {
  const isMarked = (tool: unknown): boolean => MEMBERS.test(Object.keys(Object(tool)).join());
  return tools.length > 0 && tools.every(isMarked) ? "sdk" : "absent";
}

const REVISION = "2026-07-28";
const DISCOVER = "server/discover";

/**
 * From a request to `createMcpHandler`, whose answers are serialised. Only if its factory gives an
 * `McpServer` does it look for a tool's name in a request of any method, to check headers by.
 *
 * @returns Nothing if the handler turned the request down.
 */
export async function validatorOfHandler(
  send: (message: RpcMessage, headers: Record<string, string>) => Promise<Response>,
): Promise<ServerValidator | undefined> {
  let validator: ServerValidator = "absent";
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  // It is not enumerable, so that copying or serialising the request does not read it.
  const params = Object.defineProperty({ _meta }, "name", {
    get() {
      validator = "sdk";
    },
  });
  const response = await send(
    { jsonrpc: "2.0", id: "toolshape-discover", method: DISCOVER, params },
    { "MCP-Protocol-Version": REVISION, "Mcp-Method": DISCOVER },
  );
  await response.body?.cancel();
  return response.ok ? validator : undefined;
}
