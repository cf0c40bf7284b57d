// The deploy server on stdio, for either era. Given a target, it has the adapter.

import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { withToolshape } from "toolshape/mcp";
import { deployServer } from "./deploy.mjs";

const [target] = process.argv.slice(2);
const transport = new StdioServerTransport();
serveStdio(() => deployServer(), {
  transport: target ? withToolshape(transport, { target }) : transport,
});
