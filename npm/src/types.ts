// The data that the API takes and returns. All of it is plain JSON.

import type { HeadersLike } from "./headers.js";

/** A JSON Schema. */
export type JsonSchema = { [keyword: string]: unknown };

/** The schema of a tool's arguments. */
export type InputSchema = {
  type: "object";
  properties?: Record<string, JsonSchema>;
  required?: string[];
  [keyword: string]: unknown;
};

/** An MCP tool. Fields that toolshape does not read pass through. */
export type Tool = {
  name: string;
  title?: string;
  description?: string;
  inputSchema: InputSchema;
  outputSchema?: JsonSchema;
  [field: string]: unknown;
};

/** A {@link Tool}, however the library that made it has typed it. */
export type ToolLike = Tool | { readonly name: string; readonly inputSchema: object };

/** Tools made from GraphQL, OpenAPI or protobuf, with what binds them to their backend. It can be saved. */
export interface Catalog {
  version: 1;
  tools: Tool[];
  findings: Finding[];
  /** Read only by `fit`. Only its `kind`, OpenAPI's `server` and protobuf's `encoding` are API. */
  backend: { kind: string; [member: string]: unknown };
}

/** One server's tools, or those of several servers by name. */
export type ToolsInput = ServerTools | { readonly servers: Readonly<Record<string, ServerTools>> };

/** A tool, a list, a `tools/list` result or its JSON-RPC reply, a catalog, or one as JSON text. */
export type ServerTools =
  | ToolLike
  | readonly ToolLike[]
  | { readonly tools: readonly ToolLike[] }
  | { readonly result: { readonly tools: readonly ToolLike[] }; jsonrpc?: string; id?: unknown }
  | Catalog
  | string;

/** How much a {@link Finding} matters, least first. */
export type Grade =
  /** Spelled another way, with the same meaning. */
  | "exact"
  /** The model writes the value in another form, which `call` turns back. */
  | "reversible"
  /** The target cannot be told a constraint, so `call` enforces it. */
  | "enforced"
  /** Something is narrowed, dropped or mangled. */
  | "warning"
  /** The tool cannot be used. */
  | "error";

/** One change to a tool or to a call, or one fault in a tool. */
export interface Finding {
  /** The tool's name in the source. Empty when the finding is about no single tool. */
  tool: string;
  /** What kind of finding this is. Codes are stable; messages are not. */
  code: string;
  /** A JSON Pointer into the source tool or, for a repair, into the restored arguments. */
  pointer: string;
  message: string;
  grade: Grade;
  /** The place in a GraphQL, OpenAPI or protobuf source file. */
  location?: Location;
}

/** A place in a text. Lines and columns count from 1. */
export interface Location {
  /** The file's name, where the input had several. */
  file?: string;
  line: number;
  column: number;
}

/** How large an input may be. Past a limit the answer is an error that names it. */
export interface Limits {
  /** Bytes in a list of tools, a catalog, a set of source files or a reply. Default: 32 MiB. */
  inputBytes?: number | undefined;
  /** Bytes in the arguments of one call. Default: 8 MiB. */
  argumentBytes?: number | undefined;
  /** Nesting in a schema or a call, and the length of a `$ref` chain. Default: 128; at most 256. */
  depth?: number | undefined;
  /** Subschemas in one schema. Default: 100,000. */
  schemaNodes?: number | undefined;
  /** Bytes that expanding references may add to a schema. Default: 48,000. */
  expansionBytes?: number | undefined;
}

/** One block of a {@link CallToolResult}'s content. */
export type ContentBlock =
  | { type: "text"; text: string }
  | { type: "image"; data: string; mimeType: string }
  | { type: "audio"; data: string; mimeType: string }
  | { type: "resource_link"; uri: string; name: string }
  | { type: "resource"; resource: { uri: string; text: string } | { uri: string; blob: string } };

/** MCP's answer to `tools/call`. */
export type CallToolResult = {
  content: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: Record<string, unknown>;
};

/** A {@link CallToolResult} that tells the model what to change. */
export type ErrorResult = { content: [{ type: "text"; text: string }]; isError: true };

/** What to send to the backend, by the kind of catalog. */
export type BackendRequest = GraphQLRequest | HttpRequest | ProtobufRequest;

/** An HTTP request without its server and its credentials. */
export interface HttpRequest {
  kind: "http";
  method: string;
  /** The encoded path and query, to put after the server's URL. */
  path: string;
  headers: Record<string, string>;
  /** What to send, exactly. It is bytes only where it is not UTF-8. */
  body?: string | ReturnType<Uint8Array["slice"]>;
}

/** What `result` takes for a tool made from OpenAPI. */
export interface HttpReply {
  status: number;
  headers?: HeadersLike | undefined;
  /** The text or bytes received, or a JSON value. */
  body?: unknown;
}

/** The JSON body to POST to a GraphQL server. */
export interface GraphQLRequest {
  /** The operation and the fragments that it needs. It is the same for every call of a tool. */
  query: string;
  operationName: string;
  variables: Record<string, unknown>;
}

/** One unary call to make. Its gRPC path is `/${service}/${method}`. */
export interface ProtobufRequest {
  /** The service's full name, such as `library.v1.Library`. */
  service: string;
  method: string;
  /** The request message: a `Uint8Array` under the encoding `binary`, and otherwise a JSON value. */
  body: unknown;
}

/** Operations, by what they are called. In an entry, `*` stands for any run of characters. */
export interface Selection {
  /** An OpenAPI tag, a root field that a GraphQL operation selects, or a protobuf service. */
  tags?: readonly string[] | undefined;
  /** The name of the operation, or of its tool. */
  names?: readonly string[] | undefined;
  /** An HTTP path template, a GraphQL operation's file, or a gRPC path. */
  paths?: readonly string[] | undefined;
  /** An HTTP method, or GraphQL's `query` or `mutation`, in any letter case. */
  methods?: readonly string[] | undefined;
}

/** How every source chooses its operations. An entry that matches none is an error. */
export interface SelectionOptions {
  /** Takes only the operations that match an entry of each list that is given. Default: all. */
  include?: Selection | undefined;
  /** Leaves out the operations that match any entry. */
  exclude?: Selection | undefined;
}
