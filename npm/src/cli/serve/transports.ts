// How `serve` reaches each kind of backend. A new kind of catalog needs one entry here.

import type { BackendRequest, Catalog } from "../../types.js";
import type { Remote } from "../network/remote.js";

export interface BackendLimits {
  milliseconds: number;
  replyBytes: number;
}

/** Makes one attempt at a call of `tool`, and gives the reply for `Toolset.result`. */
export type Send = (request: BackendRequest, signal: AbortSignal, tool: string) => Promise<unknown>;

/** The catalog's backend, and whether `--endpoint` says where it is. */
export interface Bound {
  backend: Catalog["backend"];
  hasEndpoint: boolean;
}

export interface Transport {
  /** What `--endpoint` may start with. */
  schemes: string[];
  /** Members of the catalog's `backend` that the transport needs, whatever was saved. */
  backend?: Record<string, unknown>;
  load(): Promise<{
    connect(remote: Remote, limits: BackendLimits, bound: Bound): Send;
    /** For a kind of catalog that names its server. */
    defaultEndpoint?(backend: Catalog["backend"]): string;
  }>;
}

/** By the `kind` of a catalog's backend, which is also the command that makes such a catalog. */
export const TRANSPORTS = new Map<string, Transport>([
  ["graphql", { schemes: ["http", "https"], load: () => import("./graphql.js") }],
  ["openapi", { schemes: ["http", "https"], load: () => import("./openapi.js") }],
  [
    "protobuf",
    {
      schemes: ["grpc", "grpcs", "http", "https"],
      backend: { encoding: "binary" },
      load: () => import("./grpc.js"),
    },
  ],
]);

/** For a reply that is not read to its end. The model must not take it for a call that never ran. */
export function replyTooLarge(replyBytes: number): string {
  return (
    `the backend ran the call and answered with success, but its reply is larger than ${replyBytes} bytes ` +
    "(the limit inputBytes) and was dropped; do not repeat a call that changes data, and otherwise ask for less"
  );
}
