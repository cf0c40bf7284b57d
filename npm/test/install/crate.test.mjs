import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { CARGO_TARGET_DIR, checkout, emptyFolder, run } from "./project.mjs";

const manifest = readFileSync(join(checkout, "Cargo.toml"), "utf8");
const cargo = (folder, ...args) => run(folder, "cargo", args, { CARGO_TARGET_DIR });

/** The workspace has these with other features of serde_json, so they are compiled, unoptimised. */
const COMPILED_AGAIN = [
  "apollo-compiler",
  "jsonpath-rust",
  "jsonschema",
  "jsonschema-graph",
  "jsonschema-value",
  "referencing",
  "serde_json",
  "serde_json_bytes",
  "toolshape",
];

/** Runs `crate/` with the workspace's versions and profile, so that little has to be compiled. */
async function assertUsable(source) {
  const project = emptyFolder();
  cpSync(join(import.meta.dirname, "crate"), project, { recursive: true });
  cpSync(join(checkout, "Cargo.lock"), join(project, "Cargo.lock"));
  const additions = [
    `toolshape = { ${source} }\n`,
    ...manifest.match(/^\[profile\.dev.*\n(?:.+\n)*/gm),
    ...COMPILED_AGAIN.map((name) => `[profile.dev.package.${name}]\nopt-level = 0\n`),
  ];
  writeFileSync(join(project, "Cargo.toml"), additions.join("\n"), { flag: "a" });
  assert.equal(await cargo(project, "run"), '{"labels":{"team":"billing"}}\n');
}

test("the packaged crate has its licence and README, builds and works", async () => {
  // Cargo's own verification would build every dependency again.
  await cargo(checkout, "package", "--package", "toolshape", "--no-verify", "--allow-dirty");
  const [, version] = /^version = "(.+)"/m.exec(manifest);
  const archive = join(CARGO_TARGET_DIR, "package", `toolshape-${version}.crate`);
  const unpacked = emptyFolder();
  await run(unpacked, "tar", ["-xzf", archive, "--strip-components", "1"]);
  for (const file of ["LICENSE", "README.md"]) assert.ok(existsSync(join(unpacked, file)), file);
  await assertUsable(`path = ${JSON.stringify(unpacked)}`);
});

test("the last commit works as a git dependency", async () => {
  const commit = (await run(checkout, "git", ["rev-parse", "HEAD"])).trim();
  await assertUsable(`git = "${pathToFileURL(checkout)}", rev = "${commit}"`);
});

/** What a user of the crate's `features` builds: each package with the features that it gets. */
async function dependencies(features) {
  const flags = "--package toolshape --edges normal,build --prefix none --no-default-features";
  const format = ["--features", features.join(), "--format", "{p}|{f}"];
  const tree = await cargo(checkout, "tree", ...flags.split(" "), ...format);
  return [...tree.matchAll(/^(\S+) v(\S+).*\|(\S*)/gm)].map(([, name, version, on]) => ({
    name,
    version,
    features: on.split(","),
  }));
}

test("the crate needs no pre-release, and its README lists what serde_json gets", async () => {
  const read = (file) => readFileSync(join(checkout, "core", file), "utf8");
  const [table] = /^\[features\]\n(?:.+\n)+/m.exec(read("Cargo.toml"));
  const rows = [...read("README.md").matchAll(/^\| `(\w+)` +\| (?:any|`(\w+)`) +\|/gm)];
  const implied = ["default", "std"];
  for (const feature of [undefined, ...table.match(/^(?!default)\w+(?= =)/gm)]) {
    const packages = await dependencies(feature ? [feature] : []);
    assert.deepEqual(
      packages.filter(({ version }) => /^[\d.]+-/.test(version)),
      [],
    );
    const { features } = packages.find(({ name }) => name === "serde_json");
    const listed = rows.filter(([, , needs]) => !needs || needs === feature);
    assert.deepEqual(
      features.filter((it) => !implied.includes(it)).sort(),
      listed.map(([, name]) => name).sort(),
      `with the feature ${feature}`,
    );
  }
});
