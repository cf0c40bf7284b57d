// A v2 server whose one tool has a header parameter, a map, and a name that targets must change.

import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { fit } from "toolshape";

export const DEPLOY = {
  name: "fleet/deploy",
  inputSchema: {
    type: "object",
    properties: {
      region: { type: "string", "x-mcp-header": "Region" },
      labels: { type: "object", additionalProperties: { type: "string" } },
    },
    required: ["region"],
  },
};

/** The call as a Gemini model writes it, and as the server must get it. */
export const DEPLOY_NAME = fit(DEPLOY, { target: "gemini" }).tools[0].name;
export const WRITTEN = { region: "Zürich", labels: [{ key: "tier", value: "web" }] };
export const RECEIVED = {
  args: { region: "Zürich", labels: { tier: "web" } },
  header: "=?base64?WsO8cmljaA==?=",
};

const logger = { warn() {} };

export function deployServer(config = {}, inputSchema = DEPLOY.inputSchema) {
  const server = new McpServer({ name: "fleet", version: "1" }, { logger });
  const tool = { inputSchema: fromJsonSchema(inputSchema), ...config };
  server.registerTool(DEPLOY.name, tool, (args, { http }) => {
    const header = http?.req?.headers.get("mcp-param-region") ?? undefined;
    const text = JSON.stringify({ args, header, user: http?.authInfo?.clientId });
    return { content: [{ type: "text", text }] };
  });
  return server;
}
