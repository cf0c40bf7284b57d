// Unary gRPC calls. The core encodes and decodes the messages, so only bytes pass here.

import { Client, credentials, Metadata, status } from "@grpc/grpc-js";
import type { ProtobufRequest } from "../../types.js";
import type { Remote } from "../credentials.js";
import { UsageError } from "../output.js";
import type { BackendLimits, Send } from "./catalog.js";

/** The server learns the deadline, but our own time-out comes first and says more. */
const DEADLINE_SLACK_MS = 100;

export function connect(remote: Remote, { milliseconds, replyBytes }: BackendLimits): Send {
  const { protocol, host, hostname, port, pathname, search } = remote.url;
  if (pathname.length > 1 || search !== "") {
    throw new UsageError("a gRPC --endpoint has a host and a port, and no path");
  }
  const isSecure = protocol.endsWith("s:");
  const metadata = metadataOf(remote.headers);
  const client = new Client(
    `dns:${hostname}:${port || (isSecure ? 443 : 80)}`,
    isSecure ? credentials.createSsl() : credentials.createInsecure(),
    {
      "grpc.enable_retries": 0,
      "grpc.max_receive_message_length": replyBytes,
      // By default, calls go on failing for up to two minutes after a backend has come back.
      "grpc.max_reconnect_backoff_ms": 1000,
    },
  );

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
          if (!error) return resolve(reply);
          const name = status[error.code] ?? error.code;
          reject(
            new Error(`the call to ${host} ended with the gRPC status ${name}: ${error.details}`),
          );
        },
      );
      signal.addEventListener("abort", () => call.cancel());
    });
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
