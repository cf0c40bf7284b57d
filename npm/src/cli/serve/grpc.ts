// Unary gRPC calls. The core encodes and decodes the messages, so only bytes pass here.

import { Client, credentials, Metadata, type ServiceError, status } from "@grpc/grpc-js";
import type { ProtobufRequest } from "../../types.js";
import { authorityOf, isSecure } from "../network/addresses.js";
import { MAY_HAVE_RUN } from "../network/failures.js";
import { forwardProxyFor } from "../network/forward-proxy.js";
import type { Remote } from "../network/remote.js";
import { UsageError } from "../output.js";
import { statusDetails } from "./grpc-status.js";
import { type BackendLimits, replyTooLarge, type Send } from "./transports.js";

/** The server learns the deadline, but our own time-out comes first and says more. */
const DEADLINE_SLACK_MS = 100;
/** The library's words for a reply that it lost or refused. Its status alone invites a retry. */
const REPLY_LOST = /^(Received (message|RST_STREAM)|Connection dropped|Call cancelled)/;

/** `flag` is the one that named the server. */
export function openChannel(
  remote: Remote,
  flag: string,
  replyBytes: number,
): { client: Client; metadata: Metadata } {
  const { pathname, search } = remote.url;
  if (pathname.length > 1 || search !== "") {
    throw new UsageError(`a gRPC ${flag} has a host and a port, and no path`);
  }
  const metadata = metadataOf(remote.headers);
  const authority = authorityOf(remote.url);
  const proxy = forwardProxyFor(remote.url);
  const client = new Client(
    `dns:${proxy?.authority ?? authority}`,
    isSecure(remote.url) ? credentials.createSsl() : credentials.createInsecure(),
    {
      // The library would read the proxy variables by rules of its own.
      "grpc.enable_http_proxy": 0,
      ...(proxy && {
        "grpc.default_authority": authority,
        "grpc.http_connect_target": `dns:${authority}`,
        ...(proxy.credentials && { "grpc.http_connect_creds": proxy.credentials }),
      }),
      "grpc.enable_retries": 0,
      "grpc.max_receive_message_length": replyBytes,
      // By default, calls go on failing for up to two minutes after a backend has come back.
      "grpc.max_reconnect_backoff_ms": 1000,
    },
  );
  return { client, metadata };
}

export function connect(remote: Remote, { milliseconds, replyBytes }: BackendLimits): Send {
  const { client, metadata } = openChannel(remote, "--endpoint", replyBytes);
  return (request, signal) =>
    new Promise((resolve, reject) => {
      const { service, method, body } = request as ProtobufRequest;
      const call = client.makeUnaryRequest(
        `/${service}/${method}`,
        (bytes: Uint8Array) => Buffer.from(bytes),
        (bytes: Buffer) => bytes,
        body as Uint8Array,
        metadata.clone(),
        { deadline: Date.now() + milliseconds + DEADLINE_SLACK_MS },
        (error, reply) => {
          if (error === null) return resolve(reply);
          const isOurs =
            isOverLimit(error, replyBytes) && (body as Uint8Array).length <= replyBytes;
          reject(new Error(isOurs ? replyTooLarge(replyBytes) : describe(remote, error)));
        },
      );
      signal.addEventListener("abort", () => call.cancel());
    });
}

/** The library tells of its own limit only in words. A server uses the same for a large request. */
function isOverLimit({ code, details }: ServiceError, limit: number): boolean {
  const words = new RegExp(`^Received message .*larger than (max \\(\\d+ vs\\.? )?${limit}\\)?$`);
  return code === status.RESOURCE_EXHAUSTED && words.test(details);
}

function describe({ url, secrets }: Remote, error: ServiceError): string {
  const name = status[error.code] ?? error.code;
  const details = (error.metadata?.get("grpc-status-details-bin") ?? [])
    .flatMap((bytes) => statusDetails(bytes as Buffer, secrets))
    .map((detail) => `\n${JSON.stringify(detail)}`);
  const cause = REPLY_LOST.test(error.details)
    ? `${error.details}; ${MAY_HAVE_RUN}`
    : error.details;
  return `the call to ${url.host} ended with the gRPC status ${name}: ${cause}${details.join("")}`;
}

function metadataOf(headers: Headers): Metadata {
  const metadata = new Metadata();
  for (const [name, value] of headers) {
    try {
      metadata.add(name, name.endsWith("-bin") ? Buffer.from(value, "base64") : value);
    } catch {
      // The library's message would repeat the value.
      throw new UsageError(`the header ${name} has a character that gRPC does not allow`);
    }
  }
  return metadata;
}
