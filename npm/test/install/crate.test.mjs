import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { CARGO_TARGET_DIR, checkout, emptyFolder, run } from "./project.mjs";

// Outside the workspace its profiles do not apply, and other settings would rebuild every dependency.
const profiles = join(emptyFolder(), "profiles.toml");
const manifest = readFileSync(join(checkout, "Cargo.toml"), "utf8");
const unoptimised = "[profile.dev.package.toolshape]\nopt-level = 0\n";
writeFileSync(profiles, [...manifest.match(/^\[profile\..*\n(?:.+\n)*/gm), unoptimised].join(""));

const cargo = (folder, ...args) =>
  run(folder, "cargo", ["--config", profiles, ...args], { CARGO_TARGET_DIR });

test("the crate is packaged with its licence, and builds from the package", async () => {
  const command = ["package", "--package", "toolshape", "--locked", "--allow-dirty"];
  assert.match(await cargo(checkout, ...command, "--list"), /^LICENSE$/m);
  await cargo(checkout, ...command);
});

test("the last commit works as a git dependency", async () => {
  const project = emptyFolder();
  cpSync(join(import.meta.dirname, "crate"), project, { recursive: true });
  // For the versions that are built already.
  cpSync(join(checkout, "Cargo.lock"), join(project, "Cargo.lock"));
  const commit = (await run(checkout, "git", ["rev-parse", "HEAD"])).trim();
  const dependency = `toolshape = { git = "${pathToFileURL(checkout)}", rev = "${commit}" }\n`;
  writeFileSync(join(project, "Cargo.toml"), dependency, { flag: "a" });

  assert.equal(await cargo(project, "run"), '{"labels":{"team":"billing"}}\n');
});
