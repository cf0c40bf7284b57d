// The requests of an OpenAPI catalog, with the operator's credentials.

import type { Catalog, HttpReply, HttpRequest } from "../../types.js";
import { isLoopback, isSecure, withoutBrackets } from "../network/addresses.js";
import { MAY_HAVE_RUN, unreachable } from "../network/failures.js";
import { HttpClient, MAX_REDIRECTS, readBody } from "../network/http-client.js";
import type { Remote } from "../network/remote.js";
import { say, UsageError } from "../output.js";
import { type Credential, Credentials, type SecurityScheme } from "./credentials.js";
import { type BackendLimits, type Bound, replyTooLarge, type Send } from "./transports.js";

/** What the sender reads of the catalog's `backend`. */
interface Backend {
  server?: string;
  securitySchemes?: Record<string, SecurityScheme>;
  operations?: Record<string, { server?: string; security?: string[][] }>;
}

interface Route {
  server: URL;
  http: HttpClient;
  credentials: Credential[];
}

/** The description's server, for a command without `--endpoint`. */
export function defaultEndpoint(backend: Catalog["backend"]): string {
  const { server, operations = {} } = backend as Backend;
  return described(server ?? Object.values(operations)[0]?.server).href;
}

export function connect(remote: Remote, { replyBytes }: BackendLimits, bound: Bound): Send {
  const routes = route(remote, bound);
  return async (request, signal, tool) => {
    const { server, http, credentials } = routes.get(tool) as Route;
    let { method, path, headers, body } = request as HttpRequest;
    let url = new URL(server.origin + server.pathname.replace(/\/+$/, "") + path);
    let wasSent = false;
    const onSent = (): void => {
      wasSent = true;
    };
    const fail = (error: unknown): never => {
      const cause = unreachable({ url, secrets: remote.secrets }, error);
      throw new Error(cause + (wasSent ? `; ${MAY_HAVE_RUN}` : ""));
    };
    for (let followed = 0; ; followed++) {
      const sent = { method, headers: headersFor(headers, credentials, remote), body };
      const response = await http
        .sendTo(withQuery(url, credentials, server), { ...sent, signal, onSent })
        .catch(fail);
      const next = redirect(url, method, response);
      if (next === undefined || followed === MAX_REDIRECTS) {
        const bytes = await readBody(response, replyBytes).catch(fail);
        return replyOf(response, bytes, remote, replyBytes);
      }
      await response.body?.cancel();
      url = next;
      if (response.status === 303 && method !== "HEAD") {
        const { "content-type": _, ...others } = headers;
        [method, headers, body] = ["GET", others, undefined];
      }
    }
  };
}

/** Each tool's server and credentials. `--endpoint` stands for every server of the description. */
function route(remote: Remote, { backend, hasEndpoint }: Bound): Map<string, Route> {
  const { server: usual, securitySchemes = {}, operations = {} } = backend as Backend;
  const credentials = new Credentials(securitySchemes, remote);
  const hasSecrets = !credentials.isEmpty || [...remote.headers].length > 0;
  const clients = new Map<string, HttpClient>();
  const routes = new Map<string, Route>();
  for (const [tool, { server: own, security }] of Object.entries(operations)) {
    const server = hasEndpoint
      ? under(remote.url, own ?? usual)
      : described(own ?? usual, remote.url);
    const isExposed = !isSecure(server) && !isLocal(server);
    if (!hasEndpoint && hasSecrets && isExposed) {
      const remedy = "give an https:// --endpoint, or that one if you mean it";
      throw new UsageError(`credentials would go to ${server.origin} unencrypted; ${remedy}`);
    }
    const http = clients.get(server.origin) ?? new HttpClient(server);
    clients.set(server.origin, http);
    routes.set(tool, { server, http, credentials: credentials.choose(security) });
  }
  const others = [...clients.keys()].filter((origin) => origin !== remote.url.origin);
  if (others.length > 0) say(`the description sends some tools to ${others.join(", ")}`);
  const asked = Object.values(operations).map(({ security = [] }) => security);
  credentials.warnOfMissing(asked);
  credentials.warnOfUnused(asked);
  return routes;
}

/** Braces are refused, so that a description cannot have `${NAME}` filled from the environment. */
function described(stated: string | undefined, base?: URL): URL {
  // The catalog has taken the slash off.
  const server = stated === "" ? "/" : stated;
  const isUsable = server !== undefined && !/[{}]/.test(server) && URL.canParse(server, base?.href);
  const url = isUsable ? new URL(server, base) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  const named = server === undefined ? "no server" : `the server ${JSON.stringify(server)}`;
  throw new UsageError(`the description names ${named}; give the API's URL with --endpoint`);
}

/** An endpoint that is only an origin takes the path of a server that is only a path. */
function under(endpoint: URL, server = ""): URL {
  const url = new URL(endpoint);
  if (url.pathname === "/" && /^\/(?!\/)/.test(server)) url.pathname = server;
  return url;
}

function isLocal({ hostname }: URL): boolean {
  return hostname === "localhost" || isLoopback(withoutBrackets(hostname));
}

/** What the operator gives replaces a header of the call. Cookies add up, with the operator's first. */
function headersFor(
  own: Record<string, string>,
  credentials: Credential[],
  remote: Remote,
): Headers {
  const headers = new Headers(own);
  const cookies = [remote.headers.get("cookie")];
  for (const { in: place, name, value } of credentials) {
    if (place === "header") headers.set(name, value);
    if (place === "cookie") cookies.push(`${name}=${value}`);
  }
  const ownCookies = headers.get("cookie")?.split("; ") ?? [];
  const given = cookies.flatMap((cookie) => cookie?.split(/;\s*/) ?? []);
  for (const [name, value] of remote.headers) headers.set(name, value);
  const cookie = [...given, ...without(ownCookies, given)].join("; ");
  if (cookie !== "") headers.set("cookie", cookie);
  return headers;
}

/** `url` with the server's own query and the credentials, in place of any keys of their names. */
function withQuery(url: URL, credentials: Credential[], server: URL): URL {
  const pairsOf = ({ search }: URL): string[] => search.slice(1).split("&").filter(Boolean);
  const keys = credentials
    .filter((credential) => credential.in === "query")
    .map(({ name, value }) => `${encodeURIComponent(name)}=${encodeURIComponent(value)}`);
  const given = [...pairsOf(server), ...without(keys, pairsOf(server))];
  const completed = new URL(url);
  completed.search = [...without(pairsOf(url), given), ...given].join("&");
  return completed;
}

/** The `name=value` pairs whose names are not among those of `others`. */
function without(pairs: string[], others: string[]): string[] {
  const nameOf = (pair: string): string | undefined => pair.split("=")[0];
  const taken = new Set(others.map(nameOf));
  return pairs.filter((pair) => !taken.has(nameOf(pair)));
}

/** Where to go next. Never to another origin, which would get the credentials. */
function redirect(from: URL, method: string, { status, headers }: Response): URL | undefined {
  const reads = method === "GET" || method === "HEAD";
  const isFollowed = [303, 307, 308].includes(status) || (reads && [301, 302].includes(status));
  const location = isFollowed ? headers.get("location") : null;
  const next = location && URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  return next?.origin === from.origin && !next.username && !next.password ? next : undefined;
}

function replyOf(
  { ok, status, headers }: Response,
  bytes: Buffer | undefined,
  { secrets }: Remote,
  replyBytes: number,
): HttpReply {
  if (ok && bytes === undefined) throw new Error(replyTooLarge(replyBytes));
  const body = bytes ?? `(more than ${replyBytes} bytes, the limit inputBytes)`;
  // Before `result` cuts it short, which could leave half a credential.
  const text = ok ? "" : body.toString();
  const hidden = /^\s*[[{]/.test(text) ? secrets.redactErrorJson(text) : secrets.redactError(text);
  return { status, headers, body: hidden === text ? body : hidden };
}
