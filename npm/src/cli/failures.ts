// Why a remote server gave no answer, in words for a model. A URL is named by its host alone.

import { STATUS_CODES } from "node:http";
import { reasonOf } from "../mcp/rpc.js";
import type { Remote } from "./credentials.js";

const EXCERPT_LENGTH = 300;

export function unreachable(remote: Remote, error: unknown): string {
  return remote.redact(`the request to ${remote.url.host} failed: ${reasonOf(error)}`);
}

export function httpFailure(remote: Remote, status: number, body: string): string {
  // Before it is cut short, which could leave half a credential.
  const text = remote.redact(body).trimStart();
  const head =
    `${remote.url.host} answered with HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  if (text.startsWith("<")) {
    const title = /<title>([^<]{1,200})</i.exec(text)?.[1]?.trim();
    return `${head} and an HTML page${title ? `, "${title}"` : ""}`;
  }
  const excerpt = text.slice(0, EXCERPT_LENGTH).toWellFormed().replace(/\s+/g, " ").trim();
  return excerpt === "" ? head : `${head}: ${excerpt}`;
}
