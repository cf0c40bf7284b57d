// Turns the visitor's files into tools.

import { type Catalog, type Finding, type Location, type Tool, ToolshapeError } from "toolshape";
import { fromGraphQL, type GraphQLOptions } from "toolshape/graphql";
import { fromProtobuf } from "toolshape/protobuf";
import type { Role, SourceFile } from "../state/workspace";
import { nestsDeeperThan, pathOfPointer, syntaxError } from "./json";
import type { JsonPath, Place, Problem, Source } from "./types";

/** Far past what toolshape fits, and well within what the page can print and search. */
const MAX_DEPTH = 500;

export interface Tools {
  /** What `fit` takes. */
  input: string;
  /** What `check` takes: the same without a catalog's findings, which are no target's verdict. */
  bare: string;
  byName: Map<string, Tool>;
  problems: Problem[];
  placeOf(finding: Finding): Place | undefined;
}

export class UnusableSource extends Error {
  readonly problem: Problem;

  constructor(message: string, place?: Place) {
    super(message);
    this.problem = { severity: "error", message, place };
  }

  static from(error: unknown, { files }: Source): UnusableSource {
    if (error instanceof UnusableSource) return error;
    if (!(error instanceof ToolshapeError)) throw error;
    const file = files.find(({ role }) => role === "tools" || role === "schema");
    return new UnusableSource(error.message, placeOfLocation(error.location, file));
  }
}

export function readSource({ kind, files, encoding }: Source): Tools {
  if (kind === "json") return readJson(files[0] as SourceFile);
  if (kind === "graphql") return readCatalog(readGraphQL(files));
  return readCatalog(fromProtobuf({ files: texts(files, "proto"), encoding }));
}

function readJson(file: SourceFile): Tools {
  if (!file.text.trim()) throw new UnusableSource("Paste a tool, or a `tools/list` result.");
  const document = parse(file);
  if (nestsDeeperThan(document, MAX_DEPTH)) {
    throw new UnusableSource(`The JSON nests more than ${MAX_DEPTH} levels deep. Flatten it.`);
  }
  const located = locateTools(document);
  const isCatalog = typeof document === "object" && document !== null && "backend" in document;
  return {
    input: file.text,
    bare: isCatalog ? JSON.stringify((document as Catalog).tools) : file.text,
    byName: new Map(Array.from(located, ([name, { tool }]) => [name, tool])),
    problems: [],
    placeOf({ tool, pointer }) {
      const path = located.get(tool)?.path;
      return path && { file: file.name, path: [...path, ...pathOfPointer(pointer)] };
    },
  };
}

/** Each tool by name, with the way to it, in any of the documents that `fit` takes. */
function locateTools(
  value: unknown,
  path: JsonPath = [],
): Map<string, { tool: Tool; path: JsonPath }> {
  const member = (key: string): unknown => (value as Record<string, unknown> | null)?.[key];
  if (!Array.isArray(value) && !member("inputSchema")) {
    const key = ["tools", "result"].find(member);
    return key && path.length < 2 ? locateTools(member(key), [...path, key]) : new Map();
  }
  const located = new Map<string, { tool: Tool; path: JsonPath }>();
  for (const [index, tool] of (Array.isArray(value) ? value : [value]).entries()) {
    if (typeof tool?.name !== "string" || !tool.name || !tool.inputSchema) continue;
    if (located.has(tool.name)) continue;
    located.set(tool.name, { tool, path: Array.isArray(value) ? [...path, index] : path });
  }
  return located;
}

function readGraphQL(files: SourceFile[]): Catalog {
  const [schemas, operations] = [texts(files, "schema"), texts(files, "operations")];
  const isBlank = (named: Record<string, string>): boolean => !Object.values(named).join("").trim();
  if (isBlank(schemas)) throw new UnusableSource("Paste or open the schema.");
  if (isBlank(operations)) {
    throw new UnusableSource("Write or open an operation. Each query and mutation becomes a tool.");
  }
  const introspection = Object.values(schemas).find((text) => text.trimStart().startsWith("{"));
  const scalars = files.find(({ role, text }) => role === "scalars" && text.trim());
  return fromGraphQL({
    schema: introspection ?? schemas,
    operations,
    scalars: scalars && (parse(scalars) as GraphQLOptions["scalars"]),
  });
}

function readCatalog(catalog: Catalog): Tools {
  const placeOf = ({ location }: Finding): Place | undefined => placeOfLocation(location);
  return {
    input: JSON.stringify(catalog),
    bare: JSON.stringify(catalog.tools),
    byName: new Map(catalog.tools.map((tool) => [tool.name, tool])),
    problems: catalog.findings.map((finding) => asProblem(finding, placeOf(finding))),
    placeOf,
  };
}

export function asProblem({ grade, message }: Finding, place?: Place): Problem {
  return { severity: grade === "error" ? "error" : "warning", message, place };
}

function placeOfLocation(location?: Location, unnamed?: SourceFile): Place | undefined {
  const file = location?.file ?? unnamed?.name;
  return location && file !== undefined ? { ...location, file } : undefined;
}

function parse({ name, text }: SourceFile): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const problem = syntaxError(name, text);
    throw new UnusableSource(problem?.message ?? (error as Error).message, problem?.place);
  }
}

function texts(files: SourceFile[], wanted: Role): Record<string, string> {
  return Object.fromEntries(
    files.filter(({ role }) => role === wanted).map(({ name, text }) => [name, text]),
  );
}
