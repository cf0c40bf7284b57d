import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { CARGO_TARGET_DIR, checkout, emptyFolder, run } from "./project.mjs";

const manifest = readFileSync(join(checkout, "Cargo.toml"), "utf8");
const cargo = (folder, ...args) => run(folder, "cargo", args, { CARGO_TARGET_DIR });

/** Runs `crate/` with the workspace's versions and profile, so that only toolshape is compiled. */
async function assertUsable(source) {
  const project = emptyFolder();
  cpSync(join(import.meta.dirname, "crate"), project, { recursive: true });
  cpSync(join(checkout, "Cargo.lock"), join(project, "Cargo.lock"));
  const additions = [
    `toolshape = { ${source} }\n`,
    ...manifest.match(/^\[profile\.dev.*\n(?:.+\n)*/gm),
    "[profile.dev.package.toolshape]\nopt-level = 0\n",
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
