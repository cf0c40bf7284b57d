// Puts `defineTool` tools, or the tools of a catalog, on a server of either SDK.

import type { DefinedTool } from "../compose/define.js";
import { ToolshapeError } from "../error.js";
import { demandHook, refuseUnknownHooks } from "../option-names.js";
import { fit, type Toolset } from "../toolset.js";
import type { BackendRequest, CallToolResult, Catalog, ErrorResult } from "../types.js";
import { HOOKS, type Hooks, notify, reportFindings } from "./options.js";
import { reasonOf } from "./rpc.js";
import { install, type Runnable, type Server } from "./servers.js";

export interface BackendOptions<Request extends BackendRequest = BackendRequest> extends Hooks {
  /**
   * Sends a valid call to the backend, and gives its reply: an object, text or bytes. What it throws
   * becomes an `isError` result with the error's message.
   *
   * @param context `signal` aborts when the client cancels. `extra` is what the SDK gives a handler.
   * `tool` is the name in the catalog, and `server` is the catalog's own, in a toolset of several.
   */
  send(
    request: Request,
    context: { signal: AbortSignal; extra: unknown; tool: string; server?: string | undefined },
  ): unknown;
}

/**
 * Registers tools on an `McpServer` or a `Server`, before it connects. Each handler's second argument
 * is the SDK's own.
 *
 * @throws {ToolshapeError} If a name is taken, or the server cannot take these tools beside its own.
 */
export function registerTools(server: Server, tools: readonly DefinedTool<never>[]): void;
/** Registers a catalog's tools. Pass `fit(catalog, options)` to choose a target, and to fit once. */
export function registerTools<Request extends BackendRequest = BackendRequest>(
  server: Server,
  catalog: Catalog | Toolset,
  options: BackendOptions<Request>,
): void;
export function registerTools(
  server: Server,
  tools: readonly DefinedTool<never>[] | Catalog | Toolset,
  options?: BackendOptions,
): void {
  // A backend may be an object with state and methods of its own.
  const given = options ?? {};
  refuseUnknownHooks(given, ["send", ...Object.keys(HOOKS)]);
  for (const name of Object.keys(HOOKS)) demandHook(options?.[name as keyof Hooks], name);
  if (Array.isArray(tools)) {
    const [idle] = Object.entries(given).find(([, value]) => value !== undefined) ?? [];
    if (idle !== undefined) {
      const message = `option \`${idle}\` is for a catalog; a list of defined tools takes no options`;
      throw new ToolshapeError("invalid-option", message);
    }
    install(server, tools.map(checked));
  } else if (typeof options?.send === "function") {
    install(server, backendTools(toolsetOf(tools as Catalog | Toolset, options), options));
  } else {
    const message = "registerTools takes a list of defined tools, or a catalog and `{ send }`";
    throw new ToolshapeError("invalid-input", message);
  }
}

export function errorResult(text: string): ErrorResult {
  return { content: [{ type: "text", text }], isError: true };
}

function checked(tool: Runnable): Runnable {
  if (typeof tool?.run === "function") return tool;
  const message = `the tool \`${tool?.name}\` has no handler; make it with defineTool`;
  throw new ToolshapeError("invalid-input", message);
}

function toolsetOf(tools: Catalog | Toolset, hooks: Hooks): Toolset {
  if ("call" in Object(tools)) return tools as Toolset;
  const toolset = fit(tools as Catalog, { target: "mcp" });
  reportFindings(toolset.findings, hooks);
  return toolset;
}

function backendTools(toolset: Toolset, options: BackendOptions): Runnable[] {
  async function run(
    tool: string,
    args: object | undefined,
    extra: unknown,
  ): Promise<CallToolResult> {
    const call = toolset.call(tool, args);
    if (!call.ok) {
      notify(options.onRefusal, { tool, errors: call.errors });
      return call.result;
    }
    if (call.repairs.length > 0) notify(options.onRepairs, call.repairs);
    if (call.request === undefined)
      return errorResult(`\`${tool}\` has no backend: it is from no catalog`);
    try {
      const reply = await options.send(call.request, {
        signal: signalOf(extra),
        extra,
        tool: call.name,
        server: call.server,
      });
      return toolset.result(call.name, reply, call);
    } catch (error) {
      return errorResult(reasonOf(error));
    }
  }
  return toolset.tools.map((tool) => ({
    ...tool,
    run: (args, extra) => run(tool.name, args, extra),
  }));
}

/** v2 has the signal in `mcpReq`. */
function signalOf(extra: unknown): AbortSignal {
  const { mcpReq, signal } = extra as { mcpReq?: { signal: AbortSignal }; signal: AbortSignal };
  return mcpReq?.signal ?? signal;
}
