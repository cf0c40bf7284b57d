// The size of each wasm module, and what each crate adds to it. Functions are grouped by the crate
// in their names, as Cargo linked them, and each group is gzipped alone.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { FUNCTION_NAMES, Reader, readModule } from "../scripts/wasm-format.mjs";

const MODULES = {
  toolshape: "toolshape_wasm",
  generators: "toolshape_wasm_generators",
  openapi: "toolshape_wasm_openapi",
};
const LINKED = `${process.env.CARGO_TARGET_DIR ?? "target"}/wasm32-unknown-unknown/release`;

const GROUPS = Object.entries({
  jsonschema: /jsonschema|referencing|fluent_uri/,
  "regular expressions": /(fancy_)?regex|aho_corasick|memchr/,
  "toolshape's GraphQL and protobuf": /toolshape[\d.]+sources[\d.]+(graphql|protobuf|catalog)/,
  "toolshape's OpenAPI": /toolshape[\d.]+sources[\d.]+openapi/,
  "the rest of toolshape": /toolshape/,
  "prost, prost-reflect and protox": /prost|protox|logos|miette/,
  "apollo-compiler": /apollo|rowan|ariadne|yansi/,
  "granit-parser": /granit/,
  "serde and jiter": /serde|jiter|lexical/,
  "the standard library and the rest": /$/,
});

/** The group that a mangled name mentions first. */
function groupOf(name) {
  const mentions = GROUPS.map(([group, crates]) => ({ group, at: name.search(crates) }));
  return mentions.filter(({ at }) => at >= 0).sort((one, other) => one.at - other.at)[0].group;
}

function parts(bytes) {
  const { bodies, data } = readModule(bytes);
  const [table] = WebAssembly.Module.customSections(new WebAssembly.Module(bytes), "name");
  const names = new Reader(new Reader(Buffer.from(table)).sections().get(FUNCTION_NAMES))
    .list((entry) => ({ index: entry.number(), name: entry.take().toString() }))
    // Imports come first, and have no body.
    .slice(-bodies.length);
  const functions = names.map(({ name }, index) => ({ name, body: bodies[index] }));
  functions.sort((one, other) => (one.name < other.name ? -1 : 1));
  const grouped = Object.groupBy(functions, ({ name }) => groupOf(name));
  const code = Object.entries(grouped).map(([group, own]) => [
    group,
    Buffer.concat(own.map(({ body }) => body)),
  ]);
  return [...code, ["data", data]];
}

const gzipped = (bytes) => Math.round(gzipSync(bytes, { level: 9 }).length / 1000);

for (const [name, crate] of Object.entries(MODULES)) {
  const shipped = readFileSync(`npm/wasm/${name}_bg.wasm`);
  console.log(`${name}.wasm: ${Math.round(shipped.length / 1000)} kB, ${gzipped(shipped)} gzipped`);
  const sizes = parts(readFileSync(`${LINKED}/${crate}.wasm`)).map(([part, bytes]) => ({
    part,
    size: gzipped(bytes),
  }));
  for (const { part, size } of sizes.sort((one, other) => other.size - one.size)) {
    console.log(`  ${part.padEnd(36)} ${size}`);
  }
}
