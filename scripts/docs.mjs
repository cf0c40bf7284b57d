// Writes the tables of docs/reference: `make docs`. Each stands between two comments that name it,
// and the words around them are edited by hand.

import { readdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { table } from "./manual.mjs";
import { commands } from "./reference/commands.mjs";
import { at, code, members, read } from "./reference/comments.mjs";
import { findings } from "./reference/findings.mjs";
import { rules, targetList } from "./reference/rules.mjs";

const typed = (file, name, except) =>
  members(`npm/src/${file}.ts`, `interface ${name}`, { except });
const source = (file, name) => typed(file, name, ["limits", "headers", "outputSchemas"]);
const linked = (name, indent) =>
  members("web-demo/src/state/workspace.ts", `const ${name}`, { indent });
const inEnvoy = ([name, meaning]) => [code(`envoy.${name.slice(1, -1)}`), meaning];
const keys = (...rows) => table(["Key", "Meaning"], rows.flat());

/** The rows of each table of options. The page's own words cover those that tables would repeat. */
const OPTIONS = {
  fit: typed("options", "FitOptions", ["limits"]),
  limits: typed("types", "Limits"),
  clients: [
    ...typed("vendors/options", "VendorOptions", ["target"]),
    ...typed("fetch", "FetchOptions"),
  ],
  adapter: [
    ...typed("filter", "FilterOptions"),
    ...typed("mcp/options", "Hooks"),
    ...typed("mcp/options", "AdapterOptions"),
  ],
  openapi: source("openapi", "OpenAPIOptions"),
  graphql: source("graphql", "GraphQLOptions"),
  protobuf: source("protobuf", "ProtobufOptions"),
  "plug-ins": [
    ...members("core/src/gateways/config.rs", "struct OwnOptions", {
      except: ["retries", "holdAll"],
    }),
    ...members("wasm/proxy/src/plugin.rs", "struct EnvoyOptions").map(inEnvoy),
  ],
};
const optionNames = Object.values(OPTIONS).flatMap((rows) => rows.map(([name]) => name));

const PARTS = {
  commands: () => commands([...optionNames, code("outputSchemas")]),
  findings,
  rules,
  targets: targetList,
  errors: () => table(["Kind", "Meaning"], members("npm/src/error.ts", "type ErrorKind")),
  profile: () => keys(members("core/src/fit/profile/mod.rs", "struct Profile")),
  entry: () => keys(members("core/src/fit/profile/entry.rs", "struct Entry")),
  link: () => keys(linked("Work", 4), linked("Choice", 2)),
};
const partNamed = (name) =>
  name in OPTIONS ? table(["Option", "Meaning"], OPTIONS[name]) : PARTS[name]();

export const PAGES = readdirSync(at("docs/reference")).map((file) => `docs/reference/${file}`);

/** A page as it is, and as it should be. */
export function versions(page) {
  const written = read(page);
  const part = /(<!-- make docs: (.+?) -->\n).*?(<!-- end -->)/gs;
  const fresh = written.replace(
    part,
    (_, start, name, end) => `${start}\n${partNamed(name)}\n\n${end}`,
  );
  return { written, fresh };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const page of PAGES) writeFileSync(at(page), versions(page).fresh);
}
