// The shape of a visitor's work. Links and saved work hold it, so it may only gain optional members.

import * as v from "valibot";

export const KINDS = ["json", "graphql", "protobuf"] as const;
export const ENCODINGS = ["protojson", "pbjson", "binary"] as const;
export const NULLABLES = ["any-of", "type-array", "keyword", "omit"] as const;

/** The most that a link or a set of opened files may hold. */
export const MAX_SOURCE_BYTES = 8 * 2 ** 20;
export const MAX_FILES = 500;

/** The kind of source that a file of each role belongs to. */
export const KIND_OF_ROLE = {
  tools: "json",
  schema: "graphql",
  operations: "graphql",
  scalars: "graphql",
  proto: "protobuf",
} as const;

const SourceFile = v.object({
  name: v.pipe(v.string(), v.nonEmpty()),
  role: v.picklist(Object.keys(KIND_OF_ROLE) as Role[]),
  text: v.string(),
});

export const Files = v.pipe(
  v.array(SourceFile),
  v.nonEmpty(),
  v.maxLength(MAX_FILES),
  v.check((files) => new Set(files.map(({ name }) => name)).size === files.length),
);

const Options = v.object({
  nullable: v.optional(v.picklist(NULLABLES)),
  repair: v.optional(v.boolean(), true),
  applyDefaults: v.optional(v.boolean(), false),
  assertFormats: v.optional(v.boolean(), false),
  namePrefix: v.optional(v.string(), ""),
});

const Draft = v.object({ tool: v.string(), target: v.string(), text: v.string() });

export const Workspace = v.pipe(
  v.object({
    kind: v.picklist(KINDS),
    files: Files,
    encoding: v.optional(v.picklist(ENCODINGS), "protojson"),
    tool: v.optional(v.string(), ""),
    target: v.optional(v.string(), "portable"),
    options: v.optional(Options, {}),
    view: v.optional(v.picklist(["schema", "call", "export"]), "schema"),
    calls: v.optional(v.array(Draft), []),
  }),
  v.check(({ kind, files }) => files.every(({ role }) => KIND_OF_ROLE[role] === kind)),
);

export type Kind = (typeof KINDS)[number];
export type Role = keyof typeof KIND_OF_ROLE;
export type SourceFile = v.InferOutput<typeof SourceFile>;
export type Options = v.InferOutput<typeof Options>;
export type Workspace = v.InferOutput<typeof Workspace>;

export function withDefaults(workspace: v.InferInput<typeof Workspace>): Workspace {
  return v.parse(Workspace, workspace);
}
