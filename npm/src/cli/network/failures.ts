// Why a remote server gave no answer, in words for a model. A URL is named by its host alone.

import { STATUS_CODES } from "node:http";
import { reasonOf } from "../../mcp/rpc.js";
import type { Remote } from "./remote.js";

const EXCERPT_LENGTH = 300;

/** Ends the text of a failure after which it may be unsafe to repeat the call. */
export const MAY_HAVE_RUN = "the call may still have taken effect";

/** The head of an HTTP response. */
export interface HttpStatus {
  status: number;
  headers?: Headers;
}

export function unreachable(
  { url, secrets }: Pick<Remote, "url" | "secrets">,
  error: unknown,
): string {
  return secrets.redactError(`the request to ${url.host} failed: ${reasonOf(error)}`);
}

export function describeStatus({ url, secrets }: Remote, { status, headers }: HttpStatus): string {
  const head = `${url.host} answered with HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  if (status >= 300 && status < 400) return `${head} (not followed; use the URL that it leads to)`;
  const wait = headers?.get("retry-after");
  return wait ? `${head} (Retry-After: ${secrets.redactError(wait)})` : head;
}

export function httpFailure(remote: Remote, response: HttpStatus, body: string): string {
  // Before it is cut short, which could leave half a credential.
  const text = remote.secrets.redactError(body).trimStart();
  const head = describeStatus(remote, response);
  if (text.startsWith("<")) {
    const title = /<title>([^<]{1,200})</i.exec(text)?.[1]?.trim();
    return `${head} and an HTML page${title ? `, "${title}"` : ""}`;
  }
  const excerpt = text.slice(0, EXCERPT_LENGTH).toWellFormed().replace(/\s+/g, " ").trim();
  return excerpt === "" ? head : `${head}: ${excerpt}`;
}
