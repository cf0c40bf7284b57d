// A catalog, fitted once and bound to its backend.

import { Server } from "@modelcontextprotocol/server";
import { parseKeepingDigits } from "../../json.js";
import { type Hooks, reportFindings } from "../../mcp/options.js";
import { type BackendOptions, registerTools } from "../../mcp/register.js";
import { peek, reasonOf } from "../../mcp/rpc.js";
import type { FitOptions } from "../../options.js";
import { fit, type Toolset } from "../../toolset.js";
import type { BackendRequest, CallToolResult, Catalog } from "../../types.js";
import { Remote } from "../credentials.js";
import { withText } from "../input.js";
import { count, say, UsageError } from "../output.js";
import { version } from "../version.js";

export interface BackendFlags {
  endpoint: string;
  header?: string[];
  timeout: number;
}

export interface Service {
  toolset: Toolset;
  /** A server for one connection or HTTP request. */
  createServer(): Server;
}

export interface BackendLimits {
  milliseconds: number;
  replyBytes: number;
}

/** Makes one attempt, and gives the reply for `Toolset.result`. */
export type Send = (request: BackendRequest, signal: AbortSignal) => Promise<unknown>;

/** The default of `limits.inputBytes`, past which `result` would refuse the reply. */
const REPLY_BYTES = 32 * 1024 * 1024;

export async function openCatalog(
  file: string,
  options: FitOptions,
  flags: BackendFlags,
  hooks: Hooks,
): Promise<Service> {
  const { isGrpc, fitted } = await withText(file, (text) => fitCatalog(text, options));
  const schemes = isGrpc ? ["grpc", "grpcs", "http", "https"] : undefined;
  const remote = new Remote("--endpoint", flags.endpoint, flags.header, schemes);
  const limits = {
    milliseconds: Math.ceil(flags.timeout * 1000),
    replyBytes: options.limits?.inputBytes ?? REPLY_BYTES,
  };
  const { connect } = isGrpc ? await import("./grpc.js") : await import("./graphql.js");
  const backend = { ...hooks, send: guarded(connect(remote, limits), remote, limits) };

  reportFindings(fitted.findings, hooks);
  if (fitted.tools.length === 0) throw new UsageError("the catalog has no tool that can be served");
  say(`serving ${count(fitted.tools.length, "tool")} for ${remote.url.host}`);
  const toolset: Toolset = {
    ...fitted,
    result(name, reply) {
      const json = remote.redactJson(exactJson(fitted.result(name, reply)));
      return parseKeepingDigits(json) as CallToolResult;
    },
  };
  return {
    toolset,
    createServer() {
      const server = new Server({ name: "toolshape", version });
      registerTools(server, toolset, backend);
      return server;
    },
  };
}

function fitCatalog(text: string, options: FitOptions): { isGrpc: boolean; fitted: Toolset } {
  const catalog = peek(text) as Partial<Catalog>;
  if (catalog.backend?.kind === "protobuf") {
    // gRPC takes the wire format, whatever the catalog was saved with.
    catalog.backend.encoding = "binary";
    return { isGrpc: true, fitted: fit(catalog as Catalog, options) };
  }
  const fitted = fit(text, options);
  if (catalog.backend?.kind === "graphql") return { isGrpc: false, fitted };
  throw new UsageError("serve needs a catalog; make one with `toolshape graphql` or `protobuf`");
}

/** Parsing rounded the long integers of `structuredContent`. The text block has it with every digit. */
function exactJson(result: CallToolResult): string {
  const [block] = result.content;
  if (!result.structuredContent || block?.type !== "text") return JSON.stringify(result);
  return JSON.stringify({ ...result, structuredContent: parseKeepingDigits(block.text) });
}

/** Adds the time-out, and logs each failure. */
function guarded(send: Send, remote: Remote, limits: BackendLimits): BackendOptions["send"] {
  return async (request, { signal }) => {
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const timer = setTimeout(abort, limits.milliseconds);
    signal.addEventListener("abort", abort);
    try {
      signal.throwIfAborted();
      return await send(request, attempt.signal);
    } catch (error) {
      if (signal.aborted) throw error;
      const cause = attempt.signal.aborted
        ? `${remote.url.host} did not answer within ${limits.milliseconds / 1000} s; ` +
          "the call may still have taken effect"
        : remote.redact(reasonOf(error));
      say(`error: ${cause}`);
      throw new Error(cause);
    } finally {
      clearTimeout(timer);
    }
  };
}
