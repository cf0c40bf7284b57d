// The line that applies the current options in the visitor's own project.

import type { Row } from "./engine/types";
import { prefixOrLength, type Work } from "./state/workspace";

export type Usage = "adapter" | "proxy" | "fetch" | "library";
type Settings = Pick<Work, "kind" | "encoding" | "options"> & {
  target: string;
  toolKind: Row["kind"];
};

export function snippet(usage: Usage, settings: Settings): string {
  if (usage === "proxy") return `toolshape proxy ${flags(settings)} -- COMMAND...`;
  if (usage === "adapter") return `withToolshape(transport, ${literal(settings)})`;
  if (usage === "fetch") return `fitFetch(${literal(settings)})`;
  if (settings.toolKind === "output") return `fitOutput(schema, ${literal(settings)})`;
  return `fit(${input(settings)}, ${literal(settings)})`;
}

function input({ kind, encoding }: Settings): string {
  if (kind === "json") return "tools";
  if (kind === "openapi") return "fromOpenAPI({ document })";
  if (kind === "graphql") return "fromGraphQL({ schema, operations, scalars })";
  return `fromProtobuf({ files${encoding === "protojson" ? "" : `, encoding: "${encoding}"`} })`;
}

/** The options that differ from their defaults. */
function changed({ target, options }: Settings): [string, string | number | boolean][] {
  const { nullable = "", applyDefaults, assertFormats, repair } = options;
  const namePrefix = prefixOrLength(options.namePrefix);
  const all = { target, nullable, applyDefaults, assertFormats, namePrefix };
  const entries = Object.entries(all).filter(([, value]) => value);
  return repair ? entries : [...entries, ["repair", false]];
}

function literal(settings: Settings): string {
  return `{ ${changed(settings)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(", ")} }`;
}

function flags(settings: Settings): string {
  return changed(settings)
    .map(([name, value]) => {
      const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
      if (typeof value !== "boolean") return `--${flag} ${shellWord(String(value))}`;
      return value ? `--${flag}` : `--no-${flag}`;
    })
    .join(" ");
}

function shellWord(text: string): string {
  return /^[\w.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
