// Usage: build-component.mjs quick|release. Builds wit/dist/toolshape.wasm.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { componentNew } from "@bytecodealliance/jco-transpile/wasm-tools";

const [profile] = process.argv.slice(2);
const TARGET = "wasm32-unknown-unknown";
const OUT = "wit/dist/toolshape.wasm";

const build = ["build", "--package", "toolshape-component", "--target", TARGET];
// A gateway loads the component from disk, so our own crates are built for speed and not for size.
const forSpeed = ["toolshape", "toolshape-component"].map(
  (crate) => `--config=profile.release.package.${crate}.opt-level=3`,
);
execFileSync("cargo", [...build, "--profile", profile, ...forSpeed], { stdio: "inherit" });
const folder = `${process.env.CARGO_TARGET_DIR ?? "target"}/${TARGET}/${profile}`;
let module = `${folder}/toolshape_component.wasm`;

// wasm-opt reads modules, not components, so it comes first.
if (profile === "release") {
  const optimised = `${folder}/toolshape_component.opt.wasm`;
  execFileSync("wasm-opt", ["-O3", "--strip-debug", module, "-o", optimised], { stdio: "inherit" });
  module = optimised;
}

// This is the wit-component crate, as jco ships it.
mkdirSync("wit/dist", { recursive: true });
writeFileSync(OUT, await componentNew(readFileSync(module)));
