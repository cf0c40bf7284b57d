// Turns the visitor's files into tools, and finds the place in them that a finding is about.

import { type Catalog, type Finding, init, type Location, ToolshapeError } from "toolshape";
import type { GraphQLOptions } from "toolshape/graphql";
import { isIntrospection, isOpenApi } from "../state/intake";
import type { Role, SourceFile } from "../state/workspace";
import { ABOUT_NAME_PREFIX, inPageTerms } from "./advice";
import { type Entry, entriesOf, parseExactly, stringify } from "./exact";
import { memberText, pathOfPointer, syntaxError } from "./json";
import type { Place, Problem, Source } from "./types";

export interface Tools {
  /** What `fit` takes. */
  input: string;
  /** What `check` takes: the same without a catalog's findings, which are no target's verdict. */
  bare: string;
  entries: Entry[];
  /** If they are a catalog's. */
  backend?: Catalog["backend"];
  /** If they are one page of a list. */
  nextCursor?: string;
  problems: Problem[];
  /** `pointer` leads into the entry as an MCP tool. */
  placeIn(entry: Entry, pointer: string): Place | undefined;
}

/** The members that the page looks at. The core reads the rest. */
interface JsonDocument extends Partial<Catalog> {
  openapi?: unknown;
  swagger?: unknown;
  nextCursor?: unknown;
  result?: JsonDocument;
}

export class UnusableSource extends Error {
  readonly problem: Problem;

  constructor(message: string, place?: Place, remedy?: Problem["remedy"]) {
    super(message);
    this.problem = { severity: "error", message, place, remedy };
  }

  static from(error: unknown, { files }: Source): UnusableSource {
    if (error instanceof UnusableSource) return error;
    if (!(error instanceof ToolshapeError)) throw error;
    const message = inPageTerms(error.message);
    if (ABOUT_NAME_PREFIX.test(error.message)) {
      return new UnusableSource(message, undefined, "reset-options");
    }
    return new UnusableSource(message, placeOf(error, files));
  }
}

/** Each kind's code and wasm module are fetched when it is first used. */
export async function readSource({ kind, files, encoding }: Source): Promise<Tools> {
  const [first] = files as [SourceFile];
  if (kind === "json") return readJson(first);
  if (kind === "graphql") {
    const options = graphQLOptions(files);
    const { fromGraphQL } = await loaded(import("toolshape/graphql"));
    return readCatalog(stringify(fromGraphQL(options), "the catalog"), files);
  }
  if (kind === "openapi") {
    demandText(files, "openapi", "Paste or open an OpenAPI document, in YAML or JSON.");
    const { name: fileName, text: document } = files.find(({ text }) => isOpenApi(text)) ?? first;
    const { [fileName]: _, ...others } = texts(files, "openapi");
    const { catalogJson } = await loaded(import("../../../npm/dist/openapi-catalog.js"));
    return readCatalog(catalogJson({ document, fileName, files: others }), files);
  }
  demandText(files, "proto", "Paste or open a .proto file that has a service.");
  const { fromProtobuf } = await loaded(import("toolshape/protobuf"));
  return readCatalog(
    stringify(fromProtobuf({ files: texts(files, "proto"), encoding }), "the catalog"),
    files,
  );
}

async function loaded<Module>(module: Promise<Module>): Promise<Module> {
  try {
    await module;
    await init();
    return module;
  } catch {
    throw new UnusableSource(
      "This kind of source could not be loaded. Reload the page to try again.",
    );
  }
}

function readJson(file: SourceFile): Tools {
  demandText([file], "tools", "Paste tools: MCP's, a vendor's declarations, or a bare schema.");
  const document = parse(file) as JsonDocument;
  if ((document?.openapi ?? document?.swagger) && isOpenApi(file.text)) {
    throw new UnusableSource("This is an OpenAPI document.", startOf(file), "open-as-openapi");
  }
  const entries = entriesOf(file.text);
  const isCatalog = Boolean(document.version && (document.backend ?? document.findings));
  const { nextCursor } = document.result ?? document;
  return {
    nextCursor: typeof nextCursor === "string" ? nextCursor : undefined,
    input: file.text,
    bare: isCatalog ? listOf(entries) : file.text,
    entries,
    backend: document.backend,
    problems: (isCatalog ? (document.findings ?? []) : []).map((finding, index) =>
      asProblem(finding, { file: file.name, path: ["findings", index] }),
    ),
    placeIn({ server, pointer: entry, schemaPointer }, pointer) {
      const inner = pointer.replace(/^\/inputSchema(?=\/|$)/, () => schemaPointer);
      const path = pathOfPointer(entry + inner);
      return { file: file.name, path: server === undefined ? path : ["servers", server, ...path] };
    },
  };
}

function graphQLOptions(files: SourceFile[]): GraphQLOptions {
  demandText(files, "schema", "Paste or open the schema.");
  demandText(
    files,
    "operations",
    "Write or open an operation. Each query and mutation becomes a tool.",
  );
  const written = (wanted: Role): SourceFile[] =>
    files.filter(({ role, text }) => role === wanted && text.trim());
  const introspection = written("schema").find(({ text }) => isIntrospection(text));
  if (introspection && written("schema").length > 1) {
    const message =
      "An introspection result is a whole schema. Remove it, or the other schema files.";
    throw new UnusableSource(message, startOf(introspection));
  }
  return {
    schema: introspection?.text ?? texts(written("schema"), "schema"),
    operations: texts(written("operations"), "operations"),
    scalars: Object.assign({}, ...written("scalars").map((file) => parse(file, parseExactly))),
  };
}

function readCatalog(input: string, files: SourceFile[]): Tools {
  const catalog: Catalog = JSON.parse(input);
  const bare = memberText(input, "tools") as string;
  return {
    input,
    bare,
    entries: entriesOf(bare),
    backend: catalog.backend,
    problems: catalog.findings.map((finding) => {
      const { tool, message } = finding;
      const subject = tool && !message.includes(tool) ? `\`${tool}\`: ` : "";
      return asProblem({ ...finding, message: subject + message }, placeOf(finding, files));
    }),
    placeIn: () => undefined,
  };
}

export function asProblem({ grade, message }: Finding, place?: Place): Problem {
  return {
    severity: grade === "error" ? "error" : "warning",
    message: inPageTerms(message),
    place,
  };
}

/** Without a location, it is the mapping that the message names, or the start of the likeliest file. */
function placeOf(fault: { message: string; location?: Location }, files: SourceFile[]): Place {
  const { message, location } = fault;
  const main = (files.find(({ role }) => role === "schema") ?? files[0]) as SourceFile;
  if (location) return { ...location, file: location.file ?? main.name };
  const mappings = files.filter(({ role }) => role === "scalars" && /\bscalars?\b/.test(message));
  const [, name = ""] = /`(\w+)`/.exec(message) ?? [];
  const mapping = mappings.find(({ text }) => text.includes(`"${name}"`));
  return mapping ? { file: mapping.name, path: [name] } : startOf(mappings[0] ?? files[0] ?? main);
}

export function startOf({ name }: SourceFile): Place {
  return { file: name, line: 1, column: 1 };
}

function demandText(files: SourceFile[], wanted: Role, advice: string): void {
  const own = files.filter(({ role }) => role === wanted);
  if (!own.some(({ text }) => text.trim()))
    throw new UnusableSource(advice, own[0] && startOf(own[0]));
}

function parse(file: SourceFile, read: (json: string) => unknown = JSON.parse): unknown {
  try {
    return read(file.text.replace(/^\uFEFF/, ""));
  } catch (error) {
    const problem = syntaxError(file.name, file.text);
    const remedy = file.role === "tools" && isOpenApi(file.text) ? "open-as-openapi" : undefined;
    const message = remedy ? "This is an OpenAPI document." : problem?.message;
    throw new UnusableSource(
      message ?? (error as Error).message,
      problem?.place ?? startOf(file),
      remedy,
    );
  }
}

function listOf(entries: Entry[]): string {
  return `[${entries.map(({ json }) => json).join()}]`;
}

function texts(files: SourceFile[], wanted: Role): Record<string, string> {
  return Object.fromEntries(
    files.filter(({ role }) => role === wanted).map(({ name, text }) => [name, text]),
  );
}
