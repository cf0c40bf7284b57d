// GraphQL over HTTP.

import { peek } from "../../mcp/rpc.js";
import type { Remote } from "../credentials.js";
import { httpFailure, unreachable } from "../failures.js";
import type { BackendLimits, Send } from "./catalog.js";

export function connect(remote: Remote, { replyBytes }: BackendLimits): Send {
  const headers = new Headers({
    accept: "application/graphql-response+json, application/json;q=0.9",
    "content-type": "application/json",
  });
  for (const [name, value] of remote.headers) headers.set(name, value);

  return async (request, signal) => {
    const body = JSON.stringify(request);
    // A redirect would repeat the call, and take its credentials to another host.
    const init = { method: "POST", headers, body, signal, redirect: "manual" } as const;
    const { status, text } = await fetch(remote.url, init)
      .then(async (response) => ({
        status: response.status,
        text: await read(response, replyBytes),
      }))
      .catch((error) => {
        throw new Error(unreachable(remote, error));
      });
    // A server may give GraphQL errors with any status, and those say more than the status does.
    const { data, errors } = peek(text) as { data?: unknown; errors?: unknown };
    if (areGraphQLErrors(errors) || (status < 300 && data !== undefined)) return text;
    throw new Error(`${httpFailure(remote, status, text)}; that is no GraphQL response`);
  };
}

/** A gateway in front of the backend may have an `errors` of its own kind. */
function areGraphQLErrors(errors: unknown): boolean {
  return Array.isArray(errors) && errors.some((error) => typeof error?.message === "string");
}

async function read(response: Response, maxBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > maxBytes)
      throw new Error(`the reply is larger than ${maxBytes} bytes (inputBytes)`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
