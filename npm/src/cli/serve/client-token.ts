// The token that clients of `serve --port` must show, since each call uses the operator's credentials.

import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { errorResponse } from "../../mcp/rpc.js";
import { UsageError } from "../output.js";

export const TOKEN_VARIABLE = "TOOLSHAPE_CLIENT_TOKEN";

const SHORTEST_TOKEN = 16;
/** The code that the SDK's own guards answer with. */
const SERVER_ERROR = -32000;

/** No error repeats the token. */
export function readClientToken(): string | undefined {
  const token = process.env[TOKEN_VARIABLE]?.trim();
  if (!token) return undefined;
  if (token.length < SHORTEST_TOKEN || /[^!-~]/.test(token)) {
    throw new UsageError(
      `${TOKEN_VARIABLE} must be at least ${SHORTEST_TOKEN} ASCII characters, without spaces; ` +
        "`openssl rand -hex 32` makes one",
    );
  }
  return token;
}

/** A guard like the SDK's: it answers a request that it refuses, and returns false. */
export function tokenValidation(
  token: string,
): (request: IncomingMessage, response: ServerResponse) => boolean {
  // Digests are of one length, so the time of the comparison does not give the token's away.
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  const expected = digest(token);
  return ({ headers }, response) => {
    const [, shown = ""] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
    if (timingSafeEqual(digest(shown), expected)) return true;
    const message = "send this server's token as `Authorization: Bearer <token>`";
    response
      .writeHead(401, { "content-type": "application/json", "www-authenticate": "Bearer" })
      .end(JSON.stringify(errorResponse(null, SERVER_ERROR, message)));
    return false;
  };
}
