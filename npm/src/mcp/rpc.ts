// The little of JSON-RPC that moving messages needs. Judging them is the filter's job.

export type Id = string | number;

export interface RpcMessage {
  jsonrpc?: string;
  id?: Id | null;
  method?: string;
  params?: { requestId?: Id; _meta?: Record<string, unknown>; [member: string]: unknown };
  result?: Record<string, unknown>;
  error?: { code: number; message: string; data?: unknown };
}

export const CALL = "tools/call";
export const CANCELLED = "notifications/cancelled";
export const INITIALIZE = "initialize";
export const LIST = "tools/list";

export const INVALID_REQUEST = -32600;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;

/** A message in either of the filter's forms, to look into. What is no message has no members. */
export function peek(message: string | object): RpcMessage {
  if (typeof message !== "string") return message;
  try {
    return Object(JSON.parse(message));
  } catch {
    return {};
  }
}

export function errorResponse(id: RpcMessage["id"], code: number, message: string): RpcMessage {
  return { jsonrpc: "2.0", id: id ?? null, error: { code, message } };
}

/** Whether a request follows revision 2026-07-28 or a later one. */
export function namesRevision(request: RpcMessage): boolean {
  return request.params?._meta?.["io.modelcontextprotocol/protocolVersion"] !== undefined;
}

/** The error's message and those of its causes, since `fetch` says only "fetch failed". */
export function reasonOf(error: unknown): string {
  const reasons: string[] = [];
  let cause = error;
  for (; cause instanceof Error && reasons.length < 4; cause = cause.cause) {
    const reason = cause.message || String((cause as { code?: unknown }).code ?? cause.name);
    reasons.push(reasons.join().includes(reason) ? "" : reason);
  }
  return reasons.filter(Boolean).join(": ") || String(error);
}
