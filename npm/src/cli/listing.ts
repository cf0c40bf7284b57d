// Reads a live server's tools, exactly as it lists them.

import {
  Client,
  ProtocolError,
  SdkHttpError,
  type StandardSchemaV1,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { INVALID_PARAMS, LIST, peek, reasonOf } from "../mcp/rpc.js";
import { ChildTransport } from "./child-transport.js";
import { httpFailure, unreachable } from "./network/failures.js";
import { HttpClient } from "./network/http-client.js";
import type { Remote } from "./network/remote.js";
import { say, UsageError } from "./output.js";
import type { CommandLine } from "./server-flags.js";
import { version } from "./version.js";

type PageResult = { nextCursor?: unknown };

interface Page {
  tools: unknown[];
  nextCursor: unknown;
}

const MAX_PAGES = 1000;

const ANY_PAGE: StandardSchemaV1<PageResult> = {
  "~standard": {
    version: 1,
    vendor: "toolshape",
    validate: (value) => ({ value: value as PageResult }),
  },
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
    // As a server's result, the list is held to MCP's form.
    const json = JSON.stringify({ result: { tools } });
    return Array.isArray(server) ? json : server.secrets.redactDataJson(json);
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
    const tools = await readAllPages(async (cursor) => {
      const params = cursor === undefined ? {} : { cursor };
      const { nextCursor } = await client.request({ method: LIST, params }, ANY_PAGE, { timeout });
      const tools = takeTools();
      if (tools === undefined) throw new UsageError("the server's list has no array `tools`");
      return { tools, nextCursor };
    });
    if (transport instanceof StreamableHTTPClientTransport) {
      // A courtesy, which must not fail the check or hold it up.
      const timeUp = new Promise((resolve) => setTimeout(resolve, 1000).unref());
      await Promise.race([transport.terminateSession().catch(() => {}), timeUp]);
    }
    return tools;
  } finally {
    await transport.close();
  }
}

/**
 * An empty cursor is a cursor. But some servers write one on their last page, and then refuse it or
 * start again from the first page.
 */
async function readAllPages(read: (cursor?: string) => Promise<Page>): Promise<unknown[]> {
  const pages = new Map<string, unknown[]>();
  let cursor: string | undefined;
  do {
    const page: Page | undefined = await read(cursor).catch((error) => {
      if (cursor === "" && error?.code === INVALID_PARAMS) return undefined;
      throw error;
    });
    const content = JSON.stringify(page);
    if (page === undefined || pages.has(content)) {
      if (cursor !== "") throw new UsageError("the server's list repeats a page, and never ends");
      say("warning: the server's last page has an empty `nextCursor`; it should have none");
      break;
    }
    if (pages.set(content, page.tools).size > MAX_PAGES) {
      throw new UsageError(`the server's list has more than ${MAX_PAGES} pages`);
    }
    const next = page.nextCursor ?? undefined;
    if (next !== undefined && typeof next !== "string") {
      throw new UsageError("the server's `nextCursor` is not a string");
    }
    cursor = next;
  } while (cursor !== undefined);
  return Array.from(pages.values()).flat();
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
    const http = new HttpClient(server.url);
    return new StreamableHTTPClientTransport(server.url, {
      // The SDK then leaves redirects to our client.
      requestInit: { headers: server.headers, redirect: "manual" },
      fetch: (_, { method = "GET", headers, body, signal } = {}) =>
        http.sendWithinOrigin({
          method,
          headers: new Headers(headers),
          body: body?.toString(),
          signal: signal ?? undefined,
        }),
    });
  }
  return new ChildTransport(server);
}

function explained(server: CommandLine | Remote, error: unknown): UsageError {
  if (error instanceof UsageError) return error;
  if (Array.isArray(server)) {
    return new UsageError(`${server[0]} did not list its tools: ${reasonOf(error)}`);
  }
  if (!(error instanceof SdkHttpError)) return new UsageError(unreachable(server, error));
  return new UsageError(
    httpFailure(server, { status: error.status }, String(error.data.text ?? "")),
  );
}
