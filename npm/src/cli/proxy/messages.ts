// Reads a message for its id and method, and answers a request in the server's place.

import { errorResult } from "../../mcp/register.js";
import {
  CALL,
  errorResponse,
  INTERNAL_ERROR,
  namesRevision,
  peek,
  type RpcMessage,
} from "../../mcp/rpc.js";
import { markLongNumbers, unmarkNumbers } from "../json-text.js";

/** As `peek`, but an id that is too long for a double stays distinct, as a marked string. */
export function readMessage(text: string): RpcMessage {
  const message = peek(text);
  const id = message.id ?? message.params?.requestId;
  const isRounded = typeof id === "number" && !Number.isSafeInteger(id);
  return isRounded ? peek(markLongNumbers(text)) : message;
}

export function isRequest({ id, method }: RpcMessage): boolean {
  return id !== undefined && method !== undefined;
}

export function isResponse({ id, method }: RpcMessage): boolean {
  return id !== undefined && method === undefined;
}

/** A call gets a result, which a model can read. An error would stop at the host. */
export function failureAnswer(request: RpcMessage, cause: string): string {
  const { id = null, method } = request;
  const revision = namesRevision(request) && { resultType: "complete" };
  const answer =
    method === CALL
      ? { jsonrpc: "2.0", id, result: { ...errorResult(cause), ...revision } }
      : errorResponse(id, INTERNAL_ERROR, cause);
  return unmarkNumbers(JSON.stringify(answer));
}
