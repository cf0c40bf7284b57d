import { parseCatalog } from "./catalog.js";
import { ToolshapeError } from "./error.js";
import { generators } from "./generators.js";
import { plainOptions, text } from "./json.js";
import { knownOptions, type OptionKinds } from "./option-names.js";
import type { Catalog, Limits, SelectionOptions } from "./types.js";

export type { ProtobufRequest, Selection } from "./types.js";

/** How a backend spells a message. */
export type ProtobufEncoding =
  /** Protobuf's JSON mapping. */
  | "protojson"
  /** The wire format, without gRPC's five-byte frame header. */
  | "binary"
  /** The JSON of Rust's `pbjson`, in which `FieldMask` and `Any` are ordinary messages. */
  | "pbjson";

export interface ProtobufOptions extends SelectionOptions {
  /** Source files, each under the name that an `import` would give it. */
  files?: Readonly<Record<string, string>> | undefined;
  /** More files to import from. Their services make no tools. */
  imports?: Readonly<Record<string, string>> | undefined;
  /** An encoded `FileDescriptorSet`, as `buf build` or `protoc --include_imports` writes it. */
  descriptorSet?: Uint8Array | undefined;
  /** The services to make tools of, by full or short name. Default: all. */
  services?: readonly string[] | undefined;
  /** What the backend speaks: `protojson`, the default, `binary` or `pbjson`. */
  encoding?: ProtobufEncoding | undefined;
  /** Requires an `update_mask` to name fields of its resource. Default: true. */
  checkMaskPaths?: boolean | undefined;
  /** Gives each tool an `outputSchema`. Default: true. */
  outputSchemas?: boolean | undefined;
  /** Arguments to mirror into `Mcp-Param-*` headers, as in `{ "book.region": "Region" }`. */
  headers?: Readonly<Record<string, string>> | undefined;
  limits?: Limits | undefined;
}

const OPTIONS: OptionKinds<ProtobufOptions> = {
  files: "json",
  imports: "json",
  descriptorSet: "other",
  services: "json",
  include: "json",
  exclude: "json",
  encoding: "json",
  checkMaskPaths: "json",
  outputSchemas: "json",
  headers: "json",
  limits: "json",
};

/**
 * Makes a tool of each unary method. Hand the catalog to `fit`, or save it as JSON.
 *
 * @throws {ToolshapeError} If the input does not compile, or an option is wrong.
 */
export function fromProtobuf(options: ProtobufOptions): Catalog {
  const { descriptorSet, ...others } = knownOptions(options, OPTIONS);
  if (descriptorSet !== undefined && !(descriptorSet instanceof Uint8Array)) {
    const message = "option `descriptorSet` must be a Uint8Array, such as a file's bytes";
    throw new ToolshapeError("invalid-option", message);
  }
  const plain = plainOptions(others);
  return parseCatalog(generators.enter((wasm) => wasm.protobuf_catalog(plain, descriptorSet)));
}

/**
 * The paths of a mask as protojson spells it: `"vibe,someField"` has `vibe` and `some_field`.
 *
 * @throws {ToolshapeError} If it is neither empty, `*` nor lowerCamelCase paths joined by commas.
 */
export function fieldMaskToPaths(mask: string): string[] {
  const checked = text(mask, "the field mask");
  return generators.enter((wasm) => wasm.field_mask_to_paths(checked));
}

/**
 * The inverse of {@link fieldMaskToPaths}. A name that lowerCamelCase would change for good stays as
 * it is (`line_1`), in backticks if it has a capital letter.
 *
 * @throws {ToolshapeError} If a path is malformed, as `a..b` is, or `*` is not alone.
 */
export function fieldMaskFromPaths(paths: readonly string[]): string {
  if (!Array.isArray(paths))
    throw new ToolshapeError("invalid-input", "the paths must be an array");
  const checked = Array.from(paths, (path) => text(path, "each path"));
  return generators.enter((wasm) => wasm.field_mask_from_paths(checked));
}
