// Nothing here imports an SDK: the adapter works on the objects of whichever one the user has.

import { ToolshapeError } from "../error.js";
import { type HttpHandler, wrapHandler } from "./handler.js";
import { type AdapterOptions, adapterOptions } from "./options.js";
import { type Transport, wrapTransport } from "./transport.js";

export type { AdapterOptions, Hooks } from "./options.js";
export { type BackendOptions, registerTools } from "./register.js";

/**
 * Fits the tools that are listed through `connection`, and restores and validates each call.
 *
 * @param connection A transport of the official SDK, v1 or v2, on the server's or the client's
 *   side; or what v2's `createMcpHandler` returns. Use the result in its place.
 * @throws {ToolshapeError} If an option is unknown.
 */
export function withToolshape<
  Connection extends Transport | HttpHandler,
  Given extends string = never,
>(connection: Connection, options: AdapterOptions<Given> = {}): Connection {
  const { send, fetch } = (connection ?? {}) as Partial<Transport & HttpHandler>;
  if (typeof send === "function")
    return wrapTransport(connection as Connection & Transport, adapterOptions(options));
  if (typeof fetch === "function")
    return wrapHandler(connection as Connection & HttpHandler, adapterOptions(options));
  throw new ToolshapeError(
    "invalid-input",
    "withToolshape takes a transport or what createMcpHandler returns, " +
      "as in `server.connect(withToolshape(transport))`",
  );
}
