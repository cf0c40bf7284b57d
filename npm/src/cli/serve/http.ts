// `serve --port`: listens, and decides who may connect.

import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { hostHeaderValidation, originValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { localhostAllowedHostnames } from "@modelcontextprotocol/server";
import { isLoopback, withoutBrackets } from "../network/addresses.js";
import { UsageError } from "../output.js";
import type { Service } from "./catalog.js";
import { readClientToken, TOKEN_VARIABLE, tokenValidation } from "./client-token.js";
import { createHandler } from "./http-handler.js";

/** Where to listen, and who may connect. */
export interface Listener {
  address: string;
  /** The address as a URL has it. */
  urlHost: string;
  port: number;
  /** The names by which clients may know this machine. */
  names: string[];
  token: string | undefined;
}

const PATH = "/mcp";

export async function checkAddress(
  host: string,
  port: number,
  allowedHosts: string[],
): Promise<Listener> {
  const names = [...localhostAllowedHostnames(), ...allowedHosts.map(hostnameOf)];
  if (host === "") throw new UsageError("--host is empty; give an address, such as 127.0.0.1");
  // Resolved first, so that a port which needs a token is never open without one.
  const { address, family } = await lookup(withoutBrackets(host)).catch(cannotListen(host, port));
  const token = readClientToken();
  if (token === undefined && !isLoopback(address)) {
    throw new UsageError(
      `whoever can reach ${host} could call the backend with your credentials; ` +
        `set ${TOKEN_VARIABLE} to a secret that clients send as \`Authorization: Bearer …\``,
    );
  }
  return { address, urlHost: family === 6 ? `[${address}]` : address, port, names, token };
}

/** Gives the server's URL, once it listens. */
export async function serveHttp(
  service: Service,
  { address, urlHost, port, names, token }: Listener,
): Promise<string> {
  if (token !== undefined && service.remote.sends(token)) {
    throw new UsageError(`${TOKEN_VARIABLE} is also sent to the backend; give clients their own`);
  }
  const guards = [originValidation(names)];
  // On another address, clients may know this machine by any name.
  if (isLoopback(address)) guards.push(hostHeaderValidation([...names, urlHost]));
  if (token !== undefined) guards.push(tokenValidation(token));

  const answer = createHandler(service);
  const server = createServer();
  server.on("request", (request, response) => {
    if (!guards.every((admits) => admits(request, response))) return;
    if (request.url?.split("?")[0] !== PATH) {
      response.writeHead(404, { "content-type": "text/plain" }).end(`MCP is served at ${PATH}\n`);
      return;
    }
    const handle = toNodeHandler({ fetch: (it) => answer(it, response) });
    handle(request as Parameters<typeof handle>[0], response).catch(() => response.destroy());
  });
  await once(server.listen(port, address), "listening").catch(cannotListen(urlHost, port));
  return `http://${urlHost}:${(server.address() as AddressInfo).port}${PATH}`;
}

function cannotListen(host: string, port: number): (error: Error) => never {
  return (error) => {
    throw new UsageError(`cannot listen on ${host}:${port}: ${error.message}`);
  };
}

function hostnameOf(name: string): string {
  const url = name.includes("://") ? name : `http://${name}`;
  if (URL.canParse(url)) return new URL(url).hostname;
  throw new UsageError(`--allow-host takes a name such as mcp.example.com, not ${name}`);
}
