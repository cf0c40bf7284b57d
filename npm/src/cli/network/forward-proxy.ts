// Reads `https_proxy`, `http_proxy` and `no_proxy`, once for every protocol. Left to themselves,
// grpc-js obeys some of them and Node's HTTP clients none.

import { unescape as percentDecode } from "node:querystring";
import { UsageError } from "../output.js";
import {
  authorityOf,
  isInRange,
  isLoopback,
  isSecure,
  portOf,
  withoutBrackets,
} from "./addresses.js";

export interface ForwardProxy {
  /** Its host and port. */
  authority: string;
  /** `user:password` */
  credentials: string | undefined;
}

/** The proxy through which to tunnel to `url`, if any. */
export function forwardProxyFor(url: URL): ForwardProxy | undefined {
  const name = isSecure(url) ? "https_proxy" : "http_proxy";
  const value = variable(name);
  if (value === "" || isReachedDirectly(url)) return undefined;
  const written = value.includes("://") ? value : `http://${value}`;
  const proxy = URL.canParse(written) ? new URL(written) : undefined;
  if (proxy?.protocol !== "http:") {
    throw new UsageError(`${name} must be an http:// URL; or add ${url.hostname} to no_proxy`);
  }
  const { username, password } = proxy;
  const credentials = username ? percentDecode(`${username}:${password}`) : undefined;
  return { authority: authorityOf(proxy), credentials };
}

function isReachedDirectly(url: URL): boolean {
  const host = withoutBrackets(url.hostname).toLowerCase();
  // A proxy's loopback is not ours, and it would be handed the credentials for a local server.
  if (host === "localhost" || isLoopback(host)) return true;
  const entries =
    variable("no_proxy")
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return entries.some((entry) => {
    const [, name = entry, port = portOf(url)] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
    const domain = withoutBrackets(name).replace(/^\*?\./, "");
    const matches = name === "*" || `.${host}`.endsWith(`.${domain}`) || isInRange(host, domain);
    return matches && port === portOf(url);
  });
}

function variable(name: string): string {
  return (process.env[name] || process.env[name.toUpperCase()] || "").trim();
}
