// Usage: build-component.mjs quick|release. Builds the component and the two plug-ins into wit/dist.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { componentNew } from "@bytecodealliance/jco-transpile/wasm-tools";

const [profile] = process.argv.slice(2);
const TARGET = "wasm32-unknown-unknown";
const COMPONENT = "wit/dist/toolshape.wasm";
const CRATES = ["toolshape-component", "toolshape-http", "toolshape-wasm-proxy"];

/** @type {(command: string, ...args: string[]) => void} */
const run = (command, ...args) => void execFileSync(command, args, { stdio: "inherit" });

// The dependencies have the settings of the npm package's build, so they are compiled once for both.
// One command builds all three, so that they are linked side by side.
const forSpeed = CRATES.map((crate) => `--config=profile.release.package.${crate}.opt-level=3`);
const packages = CRATES.map((crate) => `--package=${crate}`);
const stripped = CRATES.map((crate) => `--config=profile.release.package.${crate}.strip=true`);
const build = ["build", ...packages, "--target", TARGET, "--profile", profile];
if (profile === "release") run("scripts/optimised.sh", "cargo", ...build, ...forSpeed, ...stripped);
else run("cargo", ...build);
const folder = `${process.env.CARGO_TARGET_DIR ?? "target"}/${TARGET}/${profile}`;

mkdirSync("wit/dist", { recursive: true });
copyFileSync(`${folder}/toolshape_wasm_proxy.wasm`, "wit/dist/toolshape-envoy.wasm");

// This is the wit-component crate, as jco ships it.
const wrap = (crate) => componentNew(readFileSync(`${folder}/${crate}.wasm`));
const handler = `${folder}/handler.wasm`;
writeFileSync(handler, await wrap("toolshape_http"));
writeFileSync(COMPONENT, await wrap("toolshape_component"));
const plug = ["--quiet", "--package=toolshape-plug", "--profile=host"];
run("cargo", "run", ...plug, "--", handler, COMPONENT, "wit/dist/toolshape-http.wasm");
