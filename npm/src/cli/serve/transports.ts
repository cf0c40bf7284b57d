// How `serve` reaches each kind of backend. A new kind of catalog needs one entry here.

import type { BackendRequest } from "../../types.js";
import type { Remote } from "../network/remote.js";

export interface BackendLimits {
  milliseconds: number;
  replyBytes: number;
}

/** Makes one attempt, and gives the reply for `Toolset.result`. */
export type Send = (request: BackendRequest, signal: AbortSignal) => Promise<unknown>;

export interface Transport {
  /** What `--endpoint` may start with. */
  schemes: string[];
  /** Members of the catalog's `backend` that the transport needs, whatever was saved. */
  backend?: Record<string, unknown>;
  load(): Promise<{ connect(remote: Remote, limits: BackendLimits): Send }>;
}

/** By the `kind` of a catalog's backend, which is also the command that makes such a catalog. */
export const TRANSPORTS = new Map<string, Transport>([
  ["graphql", { schemes: ["http", "https"], load: () => import("./graphql.js") }],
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
