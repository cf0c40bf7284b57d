import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Server as ServerV1 } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer as McpServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport as StdioV1 } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  createMcpHandler,
  McpServer,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { type Catalog, fit, type GraphQLRequest } from "toolshape";
import { defineTool } from "toolshape/compose";
import { registerTools, withToolshape } from "toolshape/mcp";

declare const catalog: Catalog;
const info = { name: "test", version: "1" };

new McpServerV1(info).connect(withToolshape(new StdioV1(), { target: "gemini" }));
new McpServer(info).connect(withToolshape(new StdioServerTransport()));

const http = withToolshape(new StreamableHTTPClientTransport(new URL("http://localhost")));
new Client(info).connect(http);
http.terminateSession();
withToolshape(createMcpHandler(() => new McpServer(info))).notify.toolsChanged();

// @ts-expect-error: a server is not a transport
withToolshape(new McpServer(info));

const input = { type: "object", properties: {} } as const;
const tools = [
  defineTool({ name: "a", description: "", input, handler: () => 1 }),
  defineTool({
    name: "b",
    description: "",
    input,
    handler: (_, it: ServerContext) => it.mcpReq.id,
  }),
];
for (const server of [
  new McpServerV1(info),
  new ServerV1(info),
  new McpServer(info),
  new Server(info),
]) {
  registerTools(server, tools);
  registerTools(server, catalog, { send: (_, { signal }) => signal.aborted });
  registerTools(server, fit(catalog), { send: (request: GraphQLRequest) => request.query });
  // @ts-expect-error: a catalog needs a backend
  registerTools(server, catalog);
}
