// The shape of a visitor's work. Links and saved work hold it, so it may only gain optional members.

import * as v from "valibot";

export const KINDS = ["json", "openapi", "graphql", "protobuf"] as const;
export const ENCODINGS = ["protojson", "pbjson", "binary"] as const;
export const NULLABLES = ["any-of", "type-array", "keyword", "omit"] as const;

export const KIND_LABELS: Record<Kind, string> = {
  json: "JSON",
  openapi: "OpenAPI",
  graphql: "GraphQL",
  protobuf: "Protobuf",
};

/** The most that a link or a set of opened files may hold. */
export const MAX_SOURCE_BYTES = 8 * 2 ** 20;
export const MAX_FILES = 500;

/** The kind of source that a file of each role belongs to. */
export const KIND_OF_ROLE = {
  tools: "json",
  openapi: "openapi",
  operations: "graphql",
  schema: "graphql",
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

export const Options = v.object({
  nullable: v.optional(v.picklist(NULLABLES)),
  repair: v.optional(v.boolean(), true),
  applyDefaults: v.optional(v.boolean(), false),
  assertFormats: v.optional(v.boolean(), false),
  namePrefix: v.optional(v.string(), ""),
});

/** All that the visitor has typed or set. */
export const Work = v.pipe(
  v.object({
    /** `json`, `openapi`, `graphql` or `protobuf`. */
    kind: v.picklist(KINDS),
    /** `{ name, role, text }` for each. The roles are `tools`, `openapi`, `schema`, `operations`, `scalars` and `proto`. */
    files: Files,
    /** A protobuf backend's encoding. */
    encoding: v.optional(v.picklist(ENCODINGS), "protojson"),
    /** `nullable`, `repair`, `applyDefaults`, `assertFormats` and `namePrefix`, which is a string. */
    options: v.optional(Options, {}),
    /** Typed arguments, each as `{ tool, target, text }`. */
    calls: v.optional(
      v.array(v.object({ tool: v.string(), target: v.string(), text: v.string() })),
      [],
    ),
    /** Typed results, each as `{ tool, text }`. */
    replies: v.optional(v.array(v.object({ tool: v.string(), text: v.string() })), []),
  }),
  v.check(({ kind, files }) => files.every(({ role }) => KIND_OF_ROLE[role] === kind)),
);

/** What the visitor looks at. It is kept apart from the work, so that looking overwrites nothing. */
export const Choice = v.object({
  /** The name of the file on show. */
  file: v.optional(v.string(), ""),
  /** The chosen tool's original name. */
  tool: v.optional(v.string(), ""),
  /** A built-in target's name. */
  target: v.optional(v.string(), "portable"),
  /** `schema`, `call`, `result` or `export`. */
  view: v.optional(v.picklist(["schema", "call", "result", "export"]), "schema"),
});

export type Kind = (typeof KINDS)[number];
export type Role = keyof typeof KIND_OF_ROLE;
export type SourceFile = v.InferOutput<typeof SourceFile>;
export type Options = v.InferOutput<typeof Options>;
export type Work = v.InferOutput<typeof Work>;
export type Choice = v.InferOutput<typeof Choice>;

/** What a workspace starts from. */
export interface Start {
  name: string;
  work: Work;
  choice: Choice;
}

/** Reads the one flat object in which a link, or the first release's storage, has all of it. */
export function startFrom(flat: unknown, defaultName: string): Start {
  const { name } = v.parse(v.object({ name: v.optional(v.string(), "") }), flat);
  return {
    name: name.trim().slice(0, 80) || defaultName,
    work: v.parse(Work, flat),
    choice: v.parse(Choice, flat),
  };
}

/** `name`, or the first of `name (2)`, `name (3)` and so on that is free. An extension stays last. */
export function freeName(name: string, others: readonly { name: string }[]): string {
  const taken = new Set(others.map((it) => it.name));
  let free = name;
  for (let number = 2; taken.has(free); number++) {
    free = name.replace(/(?: \(\d+\))?(\.\w+)?$/, ` (${number})$1`);
  }
  return free;
}

/** As for the command, digits stand for a prefix of that length. */
export function prefixOrLength(given: string): string | number {
  return /^\d+$/.test(given) ? Number(given) : given;
}
