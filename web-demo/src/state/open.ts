// Takes in files that were opened or dropped.

import { isExampleFile } from "../examples";
import { complain } from "./notice";
import { filesOfKind, replaceWork, workspace } from "./store";
import { KIND_OF_ROLE, MAX_FILES, MAX_SOURCE_BYTES, type Role, type SourceFile } from "./workspace";

export const EXTENSIONS = ".json,.graphql,.graphqls,.gql,.proto";

const ROLE_ORDER: Role[] = ["tools", "operations", "schema", "scalars", "proto"];
const TYPE_DEFINITION =
  /^[ \t]*(extend +)?((type|input|enum|interface) +\w+\s*(implements|[{@])|scalar +\w+)/m;
const BLANK_GRAPHQL: SourceFile[] = [
  { name: "operations.graphql", role: "operations", text: "" },
  { name: "schema.graphql", role: "schema", text: "" },
  { name: "scalars.json", role: "scalars", text: "" },
];

class OpenError extends Error {}

export async function openFiles(chosen: File[]): Promise<void> {
  try {
    if (chosen.reduce((sum, { size }) => sum + size, 0) > MAX_SOURCE_BYTES) {
      throw new OpenError("The playground opens at most 8 MB. Use the toolshape command for more.");
    }
    takeIn(await Promise.all(chosen.map(read)));
  } catch (error) {
    if (!(error instanceof OpenError)) throw error;
    complain(error.message);
  }
}

function takeIn(opened: SourceFile[]): void {
  const [first] = opened;
  if (!first) return;
  // Beside GraphQL files, JSON that is no introspection result can only be scalar mappings.
  if (opened.some(({ role }) => KIND_OF_ROLE[role] === "graphql")) {
    for (const file of opened) if (file.role === "tools") file.role = "scalars";
  }
  const kind = KIND_OF_ROLE[first.role];
  if (opened.some(({ role }) => KIND_OF_ROLE[role] !== kind)) {
    throw new OpenError("Open one kind of source at a time: JSON, GraphQL or protobuf.");
  }
  if (opened.filter(({ role }) => role === "tools" || role === "scalars").length > 1) {
    throw new OpenError("Open one JSON file at a time.");
  }
  const files = merge(filesOfKind(kind), opened);
  if (kind === "graphql") {
    files.push(...BLANK_GRAPHQL.filter((blank) => !files.some(({ role }) => role === blank.role)));
  }
  files.sort((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
  if (files.length > MAX_FILES)
    throw new OpenError(`The playground holds at most ${MAX_FILES} files.`);
  if (new Set(files.map(({ name }) => name)).size < files.length) {
    throw new OpenError("Two of the files have the same name. Rename one.");
  }
  const what = opened.length === 1 ? first.name : `${opened.length} files`;
  replaceWork({ ...workspace.value, kind, files, calls: [] }, `Opened ${what}.`);
}

/** Operations and protobuf files add to the visitor's own. Any other file replaces its like. */
function merge(present: SourceFile[], opened: SourceFile[]): SourceFile[] {
  const isReplaced = (old: SourceFile): boolean =>
    opened.some(({ name, role }) =>
      role === "operations" || role === "proto" ? baseName(old.name) === name : role === old.role,
    );
  const kept = present.filter((old) => old.text.trim() && !isExampleFile(old) && !isReplaced(old));
  return withImportedNames([...opened, ...kept]);
}

/** A browser gives no folders, so a protobuf file takes the path by which another imports it. */
function withImportedNames(files: SourceFile[]): SourceFile[] {
  const imports = files
    .filter(({ role }) => role === "proto")
    .flatMap(({ name, text }) =>
      Array.from(text.matchAll(/^[ \t]*import\s+(?:\w+\s+)?["'](.+?)["']/gm), ([, path = ""]) => ({
        by: name,
        path,
      })),
    );
  return files.map((file) => {
    const match = imports.find(({ by, path }) => by !== file.name && baseName(path) === file.name);
    return match ? { ...file, name: match.path } : file;
  });
}

async function read(file: File): Promise<SourceFile> {
  const { name } = file;
  if (!EXTENSIONS.split(",").some((extension) => name.toLowerCase().endsWith(extension))) {
    throw new OpenError(`${name} is not a .json, .graphql or .proto file.`);
  }
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    // These are the line ends that the editor would give it.
    return { name, role: roleOf(name, text), text: text.replace(/\r\n?/g, "\n") };
  } catch {
    throw new OpenError(`${name} could not be read as UTF-8 text. Save it as UTF-8.`);
  }
}

function roleOf(name: string, text: string): Role {
  if (/\.proto$/i.test(name)) return "proto";
  if (!/\.json$/i.test(name)) return TYPE_DEFINITION.test(text) ? "schema" : "operations";
  if (/"__schema"\s*:/.test(text)) return "schema";
  return /scalars/i.test(name) && !text.includes('"inputSchema"') ? "scalars" : "tools";
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
