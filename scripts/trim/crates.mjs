#!/usr/bin/env node
// Makes copies of some crates without the parts that toolshape never uses, and prints the value for
// `cargo --config` that builds with them. Only the optimised wasm builds do.
// Cargo cannot turn off a feature that another crate asks for, nor drop a method from a vtable.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { EDITS } from "./edits.mjs";

/**
 * The crate's source files after the edits, by path. An edit that changes nothing is an error, so a
 * new version of a crate cannot quietly make the modules larger.
 * @param {string} folder
 * @param {import("./edits.mjs").Edit[]} edits
 * @returns {Map<string, string>}
 */
function editedSources(folder, edits) {
  const paths = fs.readdirSync(join(folder, "src"), { recursive: true, encoding: "utf8" });
  const read = (/** @type {string} */ path) => fs.readFileSync(join(folder, "src", path), "utf8");
  const sources = new Map(paths.filter((it) => it.endsWith(".rs")).map((it) => [it, read(it)]));
  for (const [prefix, pattern, replacement] of edits) {
    const found = [...sources].filter(
      ([path, text]) => path.startsWith(prefix) && text.match(pattern),
    );
    if (found.length === 0) throw new Error(`${folder}/src/${prefix} has nothing for ${pattern}`);
    for (const [path, text] of found) sources.set(path, text.replace(pattern, replacement));
  }
  return sources;
}

/**
 * A copy is named after its content, so cargo builds it again only when that changes.
 * @param {string} folder
 * @param {Map<string, string>} sources
 * @returns {string}
 */
function copyWith(folder, sources) {
  const hash = createHash("sha256")
    .update(JSON.stringify([...sources].sort()))
    .digest("hex");
  const copy = resolve(process.env.CARGO_TARGET_DIR ?? "target", "trimmed", hash.slice(0, 12));
  if (fs.existsSync(copy)) return copy;

  const partial = `${copy}.${process.pid}`;
  fs.cpSync(folder, partial, { recursive: true });
  for (const [path, text] of sources) fs.writeFileSync(join(partial, "src", path), text);
  // Cargo shows the warnings of a crate that it has by path.
  fs.appendFileSync(join(partial, "Cargo.toml"), '\n[lints.rust.warnings]\nlevel = "allow"\n');
  fs.renameSync(partial, copy);
  return copy;
}

const query = ["metadata", "--format-version=1", "--filter-platform=wasm32-unknown-unknown"];
const { packages } = JSON.parse(execFileSync("cargo", query, { encoding: "utf8", maxBuffer: 1e9 }));

const copies = Object.entries(EDITS).map(([crate, edits]) => {
  const folder = dirname(packages.find((it) => it.name === crate).manifest_path);
  return copyWith(folder, editedSources(folder, edits));
});
console.log(`paths=${JSON.stringify(copies)}`);
