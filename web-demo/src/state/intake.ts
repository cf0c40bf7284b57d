// Decides where opened files go. They are added to a workspace or start one, and replace no text.

import {
  freeName,
  KIND_OF_ROLE,
  type Kind,
  MAX_FILES,
  type Role,
  type SourceFile,
  type Work,
} from "./workspace";

/** Its message is for the visitor. */
export class OpenError extends Error {}

export interface Intake {
  kind: Kind;
  files: SourceFile[];
  /** The opened files, under the names that they have there. */
  opened: SourceFile[];
  /** Whether `files` are those of the present workspace, with more. */
  isAddition: boolean;
}

const TYPE_DEFINITION =
  /^[ \t]*(extend +)?((type|input|enum|interface) +\w+\s*(implements|[{@])|scalar +\w+|union +\w+\s*=|schema\s*\{|directive +@)/m;
const SCALAR_WORD = /^(string|integer|number|boolean|object|array|any)$/;
const ROLES = Object.keys(KIND_OF_ROLE) as Role[];

const BLANK_NAMES: Record<Role, string> = {
  tools: "tools.json",
  openapi: "openapi.yaml",
  operations: "operations.graphql",
  schema: "schema.graphql",
  scalars: "scalars.json",
  proto: "service.proto",
};

/** An empty file of each role that the kind has. */
export function blankFiles(kind: Kind): SourceFile[] {
  const roles = ROLES.filter((role) => KIND_OF_ROLE[role] === kind);
  return roles.map((role) => ({ name: BLANK_NAMES[role], role, text: "" }));
}

/** `present` is the work that the files may be added to. */
export function takeIn(texts: Omit<SourceFile, "role">[], present: Work | undefined): Intake {
  const given = texts.map((file) => ({ ...file, role: roleOf(file.name, file.text) }));
  const opened = given.map((file) =>
    file.role === "tools" ? { ...file, role: roleOfJson(file, given, present) } : file,
  );
  const [kind = "json", ...otherKinds] = new Set(opened.map(({ role }) => KIND_OF_ROLE[role]));
  if (otherKinds.length > 0) {
    throw new OpenError("Open one kind of source at a time: JSON, OpenAPI, GraphQL or protobuf.");
  }
  const written = present?.kind === kind ? present.files.filter(({ text }) => text.trim()) : [];
  if (kind === "json" && opened.length > 1) throw new OpenError("Open one JSON file at a time.");
  const isAddition =
    present?.kind === kind && (written.length === 0 || goTogether(written, opened));

  const files = isAddition ? written : [];
  const placed = opened.map((file) => {
    const same = files.find((it) => it.text === file.text && plainName(it.name) === file.name);
    if (same) return files.indexOf(same);
    return files.push({ ...file, name: freeName(file.name, files) }) - 1;
  });
  for (const blank of blankFiles(kind).filter(
    ({ role }) => !files.some((it) => it.role === role),
  )) {
    files.push({ ...blank, name: freeName(blank.name, files) });
  }
  if (files.length > MAX_FILES)
    throw new OpenError(`A workspace holds at most ${MAX_FILES} files.`);
  const named = withImportedNames(files);
  return {
    kind,
    files: named.toSorted((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role)),
    opened: placed.map((index) => named[index] as SourceFile),
    isAddition,
  };
}

/** Tools, an OpenAPI document and an introspection result are each whole, and take no second one. */
function goTogether(present: SourceFile[], opened: SourceFile[]): boolean {
  const schemas = [...present, ...opened].filter(({ role }) => role === "schema");
  if (schemas.length > 1 && schemas.some(({ text }) => isIntrospection(text))) return false;
  const isWhole = ({ role, text }: SourceFile): boolean =>
    role === "tools" || (role === "openapi" && isOpenApi(text));
  return !(present.some(isWhole) && opened.some(isWhole));
}

/** JSON that says nothing of itself is known by the files that come with it or refer to it. */
function roleOfJson(
  { name, text }: SourceFile,
  opened: SourceFile[],
  present: Work | undefined,
): Role {
  if (opened.some(({ role }) => role === "schema" || role === "operations")) return "scalars";
  const [, key] = /^\s*\{\s*"(\w+)"/.exec(text) ?? [];
  const declaration = new RegExp(`\\bscalar\\s+${key}\\b`);
  if (key && present?.files.some((it) => it.role === "schema" && declaration.test(it.text)))
    return "scalars";
  const isReferredTo = [...opened, ...(present?.files ?? [])].some((file) =>
    importsOf(file).some((path) => plainName(path) === name),
  );
  return isReferredTo ? "openapi" : "tools";
}

export function isIntrospection(text: string): boolean {
  return text.trimStart().startsWith("{") && /"__schema"\s*:/.test(text);
}

export function isOpenApi(text: string): boolean {
  return /(^|")(openapi|swagger)"?\s*:\s*["']?\d/m.test(text);
}

function roleOf(name: string, text: string): Role {
  if (/\.proto$/i.test(name)) return "proto";
  if (/\.ya?ml$/i.test(name)) return "openapi";
  if (!/\.json$/i.test(name)) return TYPE_DEFINITION.test(text) ? "schema" : "operations";
  if (isIntrospection(text)) return "schema";
  if (isOpenApi(text)) return "openapi";
  const isNamedSo = /scalars/i.test(name) && !text.includes('"inputSchema"');
  return isNamedSo || mapsScalars(text) ? "scalars" : "tools";
}

/** Whether each member maps what could be a scalar's name to a type or a schema. */
function mapsScalars(text: string): boolean {
  try {
    const members = Object.entries<unknown>(JSON.parse(text));
    const maps = ([name, value]: [string, unknown]): boolean =>
      /^[A-Z]/.test(name) ||
      (name !== "type" && typeof value === "string" && SCALAR_WORD.test(value));
    return members.length > 0 && members.every(maps);
  } catch {
    return false;
  }
}

/**
 * A browser gives no folders, so a file takes the path by which another refers to it. Among
 * protobuf files of one name, the package tells which is meant.
 */
function withImportedNames(given: SourceFile[]): SourceFile[] {
  const files = [...given];
  const imports = given.flatMap((file, by) => importsOf(file).map((path) => ({ by, path })));
  const paths = new Set(imports.map(({ path }) => path));
  for (const mustAgree of [true, false]) {
    for (const { by, path } of imports) {
      if (files.some(({ name }) => name === path)) continue;
      // Google's are built in, and a file that only shares a name with one must not hide it.
      if (!mustAgree && path.startsWith("google/")) continue;
      const index = files.findIndex(
        ({ name, text }, own) =>
          own !== by &&
          !paths.has(name) &&
          plainName(name) === plainName(path) &&
          (!mustAgree || `/${path}`.endsWith(`/${folderOfPackage(text)}/${plainName(path)}`)),
      );
      if (index >= 0) files[index] = { ...(files[index] as SourceFile), name: path };
    }
  }
  return files;
}

/** OpenAPI's references are relative, so only those of a file outside any folder count. */
function importsOf({ name, role, text }: SourceFile): string[] {
  const paths = (pattern: RegExp): string[] =>
    Array.from(text.matchAll(pattern), ([, path = ""]) => path);
  if (role === "proto") return paths(/\bimport\s+(?:\w+\s+)?["'](.+?)["']/g);
  const isAtRoot = role === "openapi" && !name.includes("/");
  return isAtRoot ? paths(/\$ref["']?\s*:\s*["']?(?:\.\/)?([^#"'\s]+)/g) : [];
}

function folderOfPackage(text: string): string | undefined {
  return /\bpackage\s+([\w.]+)\s*;/.exec(text)?.[1]?.replaceAll(".", "/");
}

/** The name that a file was opened under. */
function plainName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1).replace(/ \(\d+\)(?=\.\w+$)/, "");
}
