// A catalog, fitted once and bound to its backend.

import { Server } from "@modelcontextprotocol/server";
import { type Hooks, reportFindings } from "../../mcp/options.js";
import { type BackendOptions, registerTools } from "../../mcp/register.js";
import { peek, reasonOf } from "../../mcp/rpc.js";
import type { FitOptions } from "../../options.js";
import { fit, fitForSender, type Toolset } from "../../toolset.js";
import type { CallToolResult, Catalog } from "../../types.js";
import { DEFAULT_INPUT_BYTES, withText } from "../input.js";
import { markLongNumbers, unmarkNumbers } from "../json-text.js";
import { MAY_HAVE_RUN } from "../network/failures.js";
import { Remote } from "../network/remote.js";
import { count, say, UsageError } from "../output.js";
import { version } from "../version.js";
import { type BackendLimits, type Send, TRANSPORTS, type Transport } from "./transports.js";

/** The model gets all of a failure, and the log its start. */
const LOGGED_LENGTH = 1000;

export interface BackendFlags {
  endpoint: string;
  header?: string[];
  timeout: number;
}

export interface Service {
  toolset: Toolset;
  remote: Remote;
  /** A server for one connection or HTTP request. What it writes must go through `unmarkNumbers`. */
  createServer(): Server;
}

export async function openCatalog(
  file: string,
  options: FitOptions,
  flags: BackendFlags,
  hooks: Hooks,
): Promise<Service> {
  const [transport, fitted] = await withText(file, (text) => fitCatalog(text, options));
  const remote = new Remote("--endpoint", flags.endpoint, flags.header, transport.schemes);
  const limits = {
    milliseconds: Math.ceil(flags.timeout * 1000),
    // `result` would refuse a larger reply.
    replyBytes: options.limits?.inputBytes ?? DEFAULT_INPUT_BYTES,
  };
  const { connect } = await transport.load();
  const backend = { ...hooks, send: withTimeoutAndLog(connect(remote, limits), remote, limits) };

  reportFindings(fitted.findings, hooks);
  if (fitted.tools.length === 0) throw new UsageError("the catalog has no tool that can be served");
  say(`serving ${count(fitted.tools.length, "tool")} for ${remote.url.host}`);
  const toolset: Toolset = {
    ...fitted,
    result(name, reply) {
      const result = fitted.result(name, reply);
      const json = withLongNumbersMarked(result);
      const { secrets } = remote;
      // Partial data is the user's. The transport has seen to the errors beside it.
      const isOnlyError = result.isError && !("data" in Object(result.structuredContent));
      return JSON.parse(isOnlyError ? secrets.redactErrorJson(json) : secrets.redactDataJson(json));
    },
  };
  return {
    toolset,
    remote,
    createServer() {
      const server = new Server({ name: "toolshape", version });
      registerTools(server, toolset, backend);
      return server;
    },
  };
}

function fitCatalog(text: string, options: FitOptions): [Transport, Toolset] {
  const catalog = peek(markLongNumbers(text)) as Partial<Catalog>;
  const transport = TRANSPORTS.get(catalog.backend?.kind ?? "");
  if (transport === undefined) {
    // If the text is malformed, this says where.
    fit(text, options);
    const commands = Array.from(TRANSPORTS.keys(), (kind) => `\`toolshape ${kind}\``);
    throw new UsageError(`serve needs a catalog; make one with ${commands.join(" or ")}`);
  }
  // Each transport writes every digit, also on Node 20.
  const fitted = (json: string): Toolset => fitForSender(json, options, () => true);
  if (transport.backend === undefined) return [transport, fitted(text)];
  const backend = { ...catalog.backend, ...transport.backend };
  return [transport, fitted(unmarkNumbers(JSON.stringify({ ...catalog, backend })))];
}

/** Parsing rounded the long numbers of `structuredContent`. The text block has it with every digit. */
function withLongNumbersMarked(result: CallToolResult): string {
  const [block] = result.content;
  const text = block?.type === "text" ? block.text : "";
  const marked = markLongNumbers(text);
  const isRounded =
    marked !== text && JSON.stringify(peek(text)) === JSON.stringify(result.structuredContent);
  return JSON.stringify(isRounded ? { ...result, structuredContent: peek(marked) } : result);
}

function withTimeoutAndLog(
  send: Send,
  remote: Remote,
  limits: BackendLimits,
): BackendOptions["send"] {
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
        ? `${remote.url.host} did not answer within ${limits.milliseconds / 1000} s; ${MAY_HAVE_RUN}`
        : remote.secrets.redactError(reasonOf(error));
      say(`error: ${cause.slice(0, LOGGED_LENGTH)}`);
      throw new Error(cause);
    } finally {
      clearTimeout(timer);
    }
  };
}
