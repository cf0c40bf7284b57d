// A catalog, fitted once and bound to its backend.

import { Server } from "@modelcontextprotocol/server";
import type { HttpHandler } from "../../mcp/handler.js";
import { type Hooks, reportFindings } from "../../mcp/options.js";
import { type BackendOptions, registerTools } from "../../mcp/register.js";
import { peek, reasonOf } from "../../mcp/rpc.js";
import type { Transport as Wire } from "../../mcp/transport.js";
import type { FitOptions } from "../../options.js";
import { fit, fitWithoutRounding, type Toolset } from "../../toolset.js";
import type { CallToolResult, Catalog } from "../../types.js";
import {
  DEFAULT_INPUT_BYTES,
  isOpenAPI,
  naming,
  parseDocument,
  readText,
  warningsIn,
} from "../input.js";
import { markLongNumbers, unmarkNumbers } from "../json-text.js";
import { MAY_HAVE_RUN } from "../network/failures.js";
import { Remote } from "../network/remote.js";
import { hasOpenAPIFlags, type OpenAPIFlags, openAPICatalog } from "../openapi-flags.js";
import { say, UsageError } from "../output.js";
import { version } from "../version.js";
import { type BackendLimits, type Send, TRANSPORTS, type Transport } from "./transports.js";

/** The model gets all of a failure, and the log its start. */
const LOGGED_LENGTH = 1000;

/** Behind the search, the tools reach the model as text, which no target has rules for. */
const BEHIND_SEARCH = { target: "mcp", nullable: undefined, namePrefix: undefined } as const;
/** The catalog never changes, so the search need not list it for each call. */
const LASTING_LIST = { cacheHints: { "tools/list": { ttlMs: 3_600_000 } } };

/** The version's key, at the start of a line or of a mapping in braces. */
const YAML_DESCRIPTION = /^(["']?(openapi|swagger)["']?|[ {]*(openapi|swagger)) *:/m;

export interface BackendFlags extends OpenAPIFlags {
  endpoint?: string;
  header?: string[];
  timeout: number;
  search?: true;
}

export type InFront = <Connection extends Wire | HttpHandler>(connection: Connection) => Connection;

export interface Service {
  toolset: Toolset;
  remote: Remote;
  /** A server for one connection or HTTP request. What it writes must go through `unmarkNumbers`. */
  createServer(): Server;
  /** With `--search`: gives the transport or the HTTP handler to use in place of this one. */
  inFront: InFront | undefined;
}

export async function openCatalog(
  file: string,
  options: FitOptions,
  flags: BackendFlags,
  hooks: Hooks,
): Promise<Service> {
  const forServer = flags.search ? { ...options, ...BEHIND_SEARCH } : options;
  const text = await catalogText(file, flags, hooks);
  const [transport, fitted, backend] = naming(file, () => fitCatalog(text, forServer));
  const { connect, defaultEndpoint } = await transport.load();
  const endpoint = flags.endpoint ?? defaultEndpoint?.(backend);
  if (endpoint === undefined) throw new UsageError("give the backend's URL with --endpoint");
  const remote = new Remote("--endpoint", endpoint, flags.header, transport.schemes);
  const limits = {
    milliseconds: Math.ceil(flags.timeout * 1000),
    // `result` would refuse a larger reply.
    replyBytes: options.limits?.inputBytes ?? DEFAULT_INPUT_BYTES,
  };
  const send = connect(remote, limits, { backend, hasEndpoint: flags.endpoint !== undefined });
  const sender = { ...hooks, send: withTimeoutAndLog(send, remote, limits) };

  reportFindings(fitted.findings, hooks);
  if (fitted.tools.length === 0) throw new UsageError("the catalog has no tool that can be served");
  const toolset: Toolset = {
    ...fitted,
    // No client sees them, and the search would fit each result to its schema a second time.
    ...(flags.search && { tools: fitted.tools.map(({ outputSchema, ...tool }) => tool) }),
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
      const server = new Server({ name: "toolshape", version }, flags.search && LASTING_LIST);
      registerTools(server, toolset, sender);
      return server;
    },
    inFront: flags.search && (await import("./search.js")).searchInFront(options, hooks),
  };
}

/** The file's catalog, or the one that is made from its OpenAPI description. */
async function catalogText(file: string, flags: OpenAPIFlags, hooks: Hooks): Promise<string> {
  const text = await readText(file);
  if (YAML_DESCRIPTION.test(text) || isOpenAPI(text)) return openAPICatalog(file, text, flags);
  const document = await parseDocument(text, file);
  if (document.json !== text && isOpenAPI(document.json)) {
    return openAPICatalog(file, document.json, flags);
  }
  reportFindings(warningsIn(document, file), hooks);
  if (!hasOpenAPIFlags(flags)) return document.json;
  throw new UsageError(`${file} is no OpenAPI description; choose its tools when you make it`);
}

function fitCatalog(text: string, options: FitOptions): [Transport, Toolset, Catalog["backend"]] {
  const catalog = peek(markLongNumbers(text)) as Partial<Catalog>;
  const transport = TRANSPORTS.get(catalog.backend?.kind ?? "");
  if (transport === undefined || catalog.backend === undefined) {
    // If the text holds no tools at all, this says so.
    fit(text, options);
    const commands = Array.from(TRANSPORTS.keys(), (kind) => `\`toolshape ${kind}\``);
    throw new UsageError(
      `serve needs a catalog or an OpenAPI description; make a catalog with ${commands.join(" or ")}`,
    );
  }
  // Each transport writes every digit, also on Node 20.
  const fitted = (json: string): Toolset => fitWithoutRounding(json, options, () => true);
  if (transport.backend === undefined) return [transport, fitted(text), catalog.backend];
  const backend = { ...catalog.backend, ...transport.backend };
  return [transport, fitted(unmarkNumbers(JSON.stringify({ ...catalog, backend }))), backend];
}

/** Parsing rounded the long numbers of `structuredContent`. The text block has it with every digit. */
function withLongNumbersMarked(result: CallToolResult): string {
  const [block] = result.content;
  const text = block?.type === "text" ? block.text : "";
  const marked = markLongNumbers(text);
  if (marked === text) return JSON.stringify(result);
  // What is no object has been wrapped in one.
  const spellings = [(json: string) => json, (json: string) => `{"result":${json}}`];
  const sent = JSON.stringify(peek(JSON.stringify(result.structuredContent ?? null)));
  const spell = spellings.find((spell) => JSON.stringify(peek(spell(text))) === sent);
  return JSON.stringify(spell ? { ...result, structuredContent: peek(spell(marked)) } : result);
}

function withTimeoutAndLog(
  send: Send,
  remote: Remote,
  limits: BackendLimits,
): BackendOptions["send"] {
  return async (request, { signal, tool }) => {
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const timer = setTimeout(abort, limits.milliseconds);
    signal.addEventListener("abort", abort);
    try {
      signal.throwIfAborted();
      return await send(request, attempt.signal, tool);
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
