// GraphQL over HTTP.

import { stringifyExactly } from "../../long-integer.js";
import { peek } from "../../mcp/rpc.js";
import { markLongNumbers, unmarkNumbers } from "../json-text.js";
import { describeStatus, httpFailure, MAY_HAVE_RUN, unreachable } from "../network/failures.js";
import { HttpClient, readBody } from "../network/http-client.js";
import type { Remote } from "../network/remote.js";
import { type BackendLimits, replyTooLarge, type Send } from "./transports.js";

/** With these, a gateway says that it has lost sight of the backend. */
const GATEWAY_FAILURES = [502, 504];

export function connect(remote: Remote, { replyBytes }: BackendLimits): Send {
  const headers = new Headers({
    accept: "application/graphql-response+json, application/json;q=0.9",
    "content-type": "application/json",
  });
  for (const [name, value] of remote.headers) headers.set(name, value);
  const http = new HttpClient(remote.url);

  return async (request, signal) => {
    const body = stringifyExactly(request);
    let wasSent = false;
    const onSent = (): void => {
      wasSent = true;
    };
    const [response, text] = await http
      .send({ method: "POST", headers, body, signal, onSent })
      .then(async (response) => [response, await read(response, replyBytes)] as const)
      .catch((error) => {
        throw new Error(unreachable(remote, error) + (wasSent ? `; ${MAY_HAVE_RUN}` : ""));
      });
    if (text === undefined) {
      const failure = `${describeStatus(remote, response)}, and a reply larger than ${replyBytes} bytes (the limit inputBytes); ${MAY_HAVE_RUN}`;
      throw new Error(response.ok ? replyTooLarge(replyBytes) : failure);
    }
    const { data, errors } = peek(text) as { data?: unknown; errors?: unknown };
    const hasErrors = areGraphQLErrors(errors);
    if (response.ok && (hasErrors || data !== undefined)) {
      return errors ? withErrorsRedacted(text, remote) : text;
    }
    // The status says whether to try again, and the errors say what to change, so both go on whole.
    const cause = hasErrors
      ? `${describeStatus(remote, response)}: ${remote.secrets.redactErrorJson(text.trim())}`
      : `${httpFailure(remote, response, text)}; that is no GraphQL response`;
    throw new Error(
      GATEWAY_FAILURES.includes(response.status) ? `${cause}; ${MAY_HAVE_RUN}` : cause,
    );
  };
}

/** All but `data` loses whatever might be a secret. */
function withErrorsRedacted(response: string, { secrets }: Remote): string {
  const { data, ...rest } = JSON.parse(markLongNumbers(response));
  const json = unmarkNumbers(JSON.stringify(rest));
  const redacted = secrets.redactErrorJson(json);
  if (redacted === json) return response;
  return unmarkNumbers(JSON.stringify({ data, ...JSON.parse(markLongNumbers(redacted)) }));
}

/** A gateway in front of the backend may have an `errors` of its own kind. */
function areGraphQLErrors(errors: unknown): boolean {
  return Array.isArray(errors) && errors.some((error) => typeof error?.message === "string");
}

/** The body, unless it has more than `maxBytes`. */
async function read(response: Response, maxBytes: number): Promise<string | undefined> {
  const bytes = await readBody(response, maxBytes);
  return bytes && new TextDecoder().decode(bytes);
}
