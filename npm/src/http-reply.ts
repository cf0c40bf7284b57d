// An HTTP response on its way into wasm, which takes only JSON.

import { ToolshapeError } from "./error.js";
import { headerPairs } from "./headers.js";
import type { HttpReply } from "./types.js";

/** `reply` with its `Headers` and its bytes as JSON, if it is an {@link HttpReply} that has such. */
export function plainReply(reply: unknown): unknown {
  const { status, headers, body } = (reply ?? {}) as HttpReply;
  if (typeof status !== "number") return reply;
  if (typeof (reply as Response).arrayBuffer === "function") {
    const remedy = "give `{ status, headers, body: await response.arrayBuffer() }`";
    throw new ToolshapeError("invalid-input", `a Response must be read first; ${remedy}`);
  }
  const bytes = body instanceof ArrayBuffer ? new Uint8Array(body) : body;
  const hasHeaders = typeof (headers as Headers | undefined)?.get === "function";
  if (!hasHeaders && !(bytes instanceof Uint8Array)) return reply;
  return {
    status,
    headers: headers && Object.fromEntries(headerPairs(headers)),
    ...(bytes instanceof Uint8Array ? plainBody(bytes) : { body }),
  };
}

function plainBody(bytes: Uint8Array): { body: string } | { bodyBase64: string } {
  try {
    return { body: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes) };
  } catch {
    let binary = "";
    for (let at = 0; at < bytes.length; at += 8192) {
      binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
    }
    return { bodyBase64: btoa(binary) };
  }
}
