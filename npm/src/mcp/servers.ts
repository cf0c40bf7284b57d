// How each kind of SDK server takes a tool whose schema is plain JSON Schema.

import { ToolshapeError } from "../error.js";
import type { CallToolResult, JsonSchema, Tool } from "../types.js";
import { CALL, INVALID_PARAMS, LIST } from "./rpc.js";

/** An `McpServer` or a `Server`, of either SDK. */
export type Server = { registerTool: unknown; server: object } | { setRequestHandler: unknown };

/** A tool that validates its own arguments. */
export type Runnable = Tool & {
  run(args: object | undefined, extra: unknown): Promise<CallToolResult>;
};

interface HighLevelServer {
  server: LowLevelServer;
  registerTool(name: string, config: object, handler: Runnable["run"]): void;
}

interface LowLevelServer {
  assertCanSetRequestHandler(method: string): void;
  registerCapabilities(capabilities: object): void;
  setRequestHandler(
    method: string | object,
    handler: (request: never, extra: never) => unknown,
  ): void;
  /** Only in v2, where it spells a result for the client's revision. */
  projectCallToolResult?(result: CallToolResult, outputSchema?: JsonSchema): CallToolResult;
}

interface CallRequest {
  params: { name: string; arguments?: object };
}

const tables = new WeakMap<LowLevelServer, Map<string, Runnable>>();

export function install(server: Server, tools: Runnable[]): void {
  if (!["registerTool", "setRequestHandler"].some((method) => method in Object(server))) {
    const message = "registerTools takes an McpServer or a Server first, and then the tools";
    throw new ToolshapeError("invalid-input", message);
  }
  const high = "registerTool" in server ? (server as HighLevelServer) : undefined;
  const low = high?.server ?? (server as LowLevelServer);
  if (high !== undefined && isV2(low)) {
    for (const { name, run, inputSchema, outputSchema, ...fields } of tools) {
      const output = outputSchema && { outputSchema: standardSchema(outputSchema) };
      high.registerTool(
        name,
        { ...fields, inputSchema: standardSchema(inputSchema), ...output },
        run,
      );
    }
    return;
  }
  const table = tables.get(low) ?? handleTools(low);
  for (const tool of tools) {
    if (table.has(tool.name)) {
      throw new ToolshapeError("invalid-input", `the tool \`${tool.name}\` is already registered`);
    }
    table.set(tool.name, tool);
  }
}

function isV2(server: LowLevelServer): boolean {
  return server.projectCallToolResult !== undefined;
}

/** Lists `schema` and lets every value through, since the tool has the better errors. */
function standardSchema(schema: JsonSchema): object {
  const jsonSchema = { input: () => schema, output: () => schema };
  const validate = (value: unknown): object => ({ value });
  return { "~standard": { version: 1, vendor: "toolshape", validate, jsonSchema } };
}

/** Answers `tools/list` and `tools/call` from a table, which it returns. */
function handleTools(server: LowLevelServer): Map<string, Runnable> {
  try {
    server.assertCanSetRequestHandler(LIST);
    server.assertCanSetRequestHandler(CALL);
  } catch (cause) {
    const message =
      "this server already lists tools of its own, and only v2's McpServer can take more; " +
      "register all of its tools through registerTools";
    throw new ToolshapeError("invalid-input", message, { cause });
  }
  const table = new Map<string, Runnable>();
  const named = (method: string): string | object => (isV2(server) ? method : zodLike(method));
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler(named(LIST), () => ({
    tools: Array.from(table.values(), ({ run, ...tool }) => tool),
  }));
  server.setRequestHandler(named(CALL), async ({ params }: CallRequest, extra: unknown) => {
    const tool = table.get(params.name);
    if (tool === undefined) {
      throw Object.assign(new Error(`Unknown tool: ${params.name}`), { code: INVALID_PARAMS });
    }
    const result = await tool.run(params.arguments, extra);
    return server.projectCallToolResult?.(result, tool.outputSchema) ?? result;
  });
  tables.set(server, table);
  return table;
}

/** v1 names a method by a Zod schema, of which it reads this much. It checks a call's shape itself. */
function zodLike(method: string): object {
  return {
    shape: { method: { value: method } },
    safeParse: (data: unknown) => ({ success: true, data }),
  };
}
