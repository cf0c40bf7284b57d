// Reads a live server's tools, exactly as it lists them.

import {
  Client,
  ProtocolError,
  SdkHttpError,
  type StandardSchemaV1,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { LIST, peek, reasonOf } from "../mcp/rpc.js";
import { ChildTransport } from "./child-transport.js";
import type { Remote } from "./credentials.js";
import { httpFailure, unreachable } from "./failures.js";
import { UsageError } from "./output.js";
import type { CommandLine } from "./upstream.js";
import { version } from "./version.js";

type Page = { nextCursor?: unknown };

const MAX_PAGES = 1000;

const ANY_PAGE: StandardSchemaV1<Page> = {
  "~standard": { version: 1, vendor: "toolshape", validate: (value) => ({ value: value as Page }) },
};

/** The tools of all pages, as JSON text. `seconds` bounds each request. */
export async function listTools(server: CommandLine | Remote, seconds: number): Promise<string> {
  const timeout = seconds * 1000;
  try {
    // Servers of 2025 may hang or end on the newer handshake, so that comes second.
    const tools = await list(server, "legacy", timeout).catch((error) => {
      const isRefusal =
        error instanceof SdkHttpError ? error.status === 400 : error instanceof ProtocolError;
      if (!isRefusal) throw error;
      return list(server, "auto", timeout);
    });
    const json = JSON.stringify(tools);
    return Array.isArray(server) ? json : server.redactJson(json);
  } catch (error) {
    throw explained(server, error);
  }
}

async function list(
  server: CommandLine | Remote,
  mode: "legacy" | "auto",
  timeout: number,
): Promise<unknown[]> {
  const client = new Client({ name: "toolshape", version }, { versionNegotiation: { mode } });
  const transport = transportTo(server);
  try {
    await client.connect(transport, { timeout });
    const takeTools = setToolsAside(transport);
    const pages: unknown[][] = [];
    let cursor: unknown;
    do {
      const params = cursor ? { cursor } : {};
      const page = await client.request({ method: LIST, params }, ANY_PAGE, { timeout });
      const tools = takeTools();
      if (tools === undefined) throw new UsageError("the server's list has no array `tools`");
      if (pages.push(tools) > MAX_PAGES) {
        throw new UsageError(`the server's list has more than ${MAX_PAGES} pages`);
      }
      cursor = page.nextCursor;
    } while (cursor);
    if (transport instanceof StreamableHTTPClientTransport) {
      // A courtesy, which must not fail the check or hold it up.
      const patience = new Promise((resolve) => setTimeout(resolve, 1000).unref());
      await Promise.race([transport.terminateSession().catch(() => {}), patience]);
    }
    return pages.flat();
  } finally {
    await transport.close();
  }
}

/**
 * The SDK would refuse a whole list for one of the faults that we look for, so it is shown no tool.
 * The function that is returned gives those of the last page.
 */
function setToolsAside(transport: Transport): () => unknown[] | undefined {
  const deliver = transport.onmessage;
  const pages: unknown[][] = [];
  transport.onmessage = (message, extra) => {
    const tools = peek(message).result?.tools;
    if (Array.isArray(tools)) pages.push(tools.splice(0));
    deliver?.(message, extra);
  };
  return () => pages.pop();
}

function transportTo(server: CommandLine | Remote): Transport {
  if (!Array.isArray(server)) {
    const requestInit = { headers: server.headers };
    return new StreamableHTTPClientTransport(server.url, { requestInit });
  }
  return new ChildTransport(server);
}

function explained(server: CommandLine | Remote, error: unknown): UsageError {
  if (error instanceof UsageError) return error;
  if (Array.isArray(server)) {
    return new UsageError(`${server[0]} did not list its tools: ${reasonOf(error)}`);
  }
  if (!(error instanceof SdkHttpError)) return new UsageError(unreachable(server, error));
  return new UsageError(httpFailure(server, error.status, String(error.data.text ?? "")));
}
