// Reads the trailer `grpc-status-details-bin`: a `google.rpc.Status`, whose details say which field
// was wrong, which quota ran out, or when to try again.

import protobuf from "protobufjs";
import type { Secrets } from "../network/secrets.js";

/** The wire format of google.rpc's status and standard details. `Packed` is that of `Any`. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  package google.rpc;

  message Status { repeated Packed details = 3; }
  message Packed { string type_url = 1; bytes value = 2; }
  message Delay { int64 seconds = 1; int32 nanos = 2; }

  message BadRequest { repeated BadField field_violations = 1; }
  message BadField {
    string field = 1; string description = 2; string reason = 3;
    LocalizedMessage localized_message = 4;
  }
  message DebugInfo { repeated string stack_entries = 1; string detail = 2; }
  message ErrorInfo { string reason = 1; string domain = 2; map<string, string> metadata = 3; }
  message Help { repeated HelpLink links = 1; }
  message HelpLink { string description = 1; string url = 2; }
  message LocalizedMessage { string locale = 1; string message = 2; }
  message PreconditionFailure { repeated Precondition violations = 1; }
  message Precondition { string type = 1; string subject = 2; string description = 3; }
  message QuotaFailure { repeated Quota violations = 1; }
  message Quota {
    string subject = 1; string description = 2; string api_service = 3; string quota_metric = 4;
    string quota_id = 5; map<string, string> quota_dimensions = 6; int64 quota_value = 7;
    optional int64 future_quota_value = 8;
  }
  message RequestInfo { string request_id = 1; string serving_data = 2; }
  message ResourceInfo {
    string resource_type = 1; string resource_name = 2; string owner = 3; string description = 4;
  }
  message RetryInfo { Delay retry_delay = 1; }
`);

/** Each detail as JSON, with its `@type`. One that cannot be read keeps its bytes, as base64. */
export function statusDetails(status: Uint8Array, secrets: Secrets): object[] {
  function unread(type: string, bytes: Uint8Array): object {
    const buffer = Buffer.from(bytes);
    // Once it is in base64, an echoed credential could no longer be found.
    const isClean = secrets.redactError(buffer.toString()) === buffer.toString();
    return { "@type": type, base64: isClean ? buffer.toString("base64") : "[redacted]" };
  }
  const decoded = decode("google.rpc.Status", status);
  if (decoded === undefined) return [unread("google.rpc.Status", status)];
  const details = (decoded.details ?? []) as { typeUrl?: string; value?: Uint8Array }[];
  return details.map(({ typeUrl = "", value = new Uint8Array() }) => {
    const type = typeUrl.slice(typeUrl.lastIndexOf("/") + 1);
    const fields = decode(type, value);
    if (fields === undefined) return unread(type, value);
    if (fields.retryDelay) fields.retryDelay = durationText(fields.retryDelay);
    return { "@type": type, ...fields };
  });
}

function decode(name: string, bytes: Uint8Array): Record<string, unknown> | undefined {
  try {
    const type = root.lookupType(name);
    // The lookup also finds a type by the end of its name.
    if (type.fullName !== `.${name}`) return undefined;
    return type.toObject(type.decode(bytes), { longs: String });
  } catch {
    return undefined;
  }
}

function durationText({ seconds = "0", nanos = 0 }: { seconds?: string; nanos?: number }): string {
  return `${Number(seconds) + nanos / 1e9}s`;
}
