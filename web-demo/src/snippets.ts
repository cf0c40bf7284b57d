// The line that applies the current options in the visitor's own project.

import type { Workspace } from "./state/workspace";

export type Usage = "adapter" | "proxy" | "library";
type Settings = Pick<Workspace, "kind" | "encoding" | "target" | "options">;

export function snippet(usage: Usage, settings: Settings): string {
  if (usage === "proxy") return `npx toolshape proxy ${flags(settings)} -- COMMAND...`;
  if (usage === "adapter") return `withToolshape(transport, ${literal(settings)})`;
  return `fit(${input(settings)}, ${literal(settings)})`;
}

function input({ kind, encoding }: Settings): string {
  if (kind === "json") return "tools";
  if (kind === "graphql") return "fromGraphQL({ schema, operations, scalars })";
  return `fromProtobuf({ files${encoding === "protojson" ? "" : `, encoding: "${encoding}"`} })`;
}

/** The options that differ from their defaults. */
function changed({ target, options }: Settings): [string, string | boolean][] {
  const { nullable = "", applyDefaults, assertFormats, namePrefix, repair } = options;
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
      if (typeof value === "string") return `--${flag} ${shellWord(value)}`;
      return value ? `--${flag}` : `--no-${flag}`;
    })
    .join(" ");
}

function shellWord(text: string): string {
  return /^[\w.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
