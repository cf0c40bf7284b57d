// Usage: build-component.mjs quick|release. Builds the component and the two plug-ins into wit/dist.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { componentNew } from "@bytecodealliance/jco-transpile/wasm-tools";
import { leb128, Reader, withLength } from "./wasm-format.mjs";

const [profile] = process.argv.slice(2);
const TARGET = "wasm32-unknown-unknown";
const COMPONENT = "wit/dist/toolshape.wasm";
const EXPORT_SECTION = 7;
const CRATES = ["toolshape-component", "toolshape-http", "toolshape-wasm-proxy"];

/** @type {(command: string, ...args: string[]) => void} */
const run = (command, ...args) => void execFileSync(command, args, { stdio: "inherit" });

/** @type {(module: Buffer, names: string[]) => Buffer} */
function withoutExports(module, names) {
  const join = (parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
  const [reader, parts] = [new Reader(module.subarray(8)), [module.subarray(0, 8)]];
  while (reader.rest.length > 0) {
    let [id, section] = [reader.number(), reader.take()];
    if (id === EXPORT_SECTION) {
      const all = new Reader(section).list((it) => [it.take(), it.take(1), leb128(it.number())]);
      const kept = all.filter(([name]) => !names.includes(String(name)));
      const written = kept.flatMap(([name, kind, index]) => [withLength(name), kind, index]);
      section = join([leb128(kept.length), ...written]);
    }
    parts.push([id], withLength(section));
  }
  return join(parts);
}

// The dependencies have the settings of the npm package's build, so they are compiled once for both.
// One command builds all three, so that they are linked side by side.
const forSpeed = CRATES.map((crate) => `--config=profile.release.package.${crate}.opt-level=3`);
const packages = CRATES.map((crate) => `--package=${crate}`);
const stripped = CRATES.map((crate) => `--config=profile.release.package.${crate}.strip=true`);
const build = ["build", ...packages, "--target", TARGET, "--profile", profile];
const optimised = [...build, "--lib", "--example=floor", ...forSpeed, ...stripped];
if (profile === "release") run("scripts/optimised.sh", "cargo", ...optimised);
else run("cargo", ...build);
const folder = `${process.env.CARGO_TARGET_DIR ?? "target"}/${TARGET}/${profile}`;

mkdirSync("wit/dist", { recursive: true });
// The `proxy-wasm` crate exports every callback, and Envoy would call these idle ones in each request.
const IDLE = ["proxy_on_done", "proxy_on_log"];
const filter = readFileSync(`${folder}/toolshape_wasm_proxy.wasm`);
writeFileSync("wit/dist/toolshape-envoy.wasm", withoutExports(filter, IDLE));

// This is the wit-component crate, as jco ships it.
const wrap = (crate) => componentNew(readFileSync(`${folder}/${crate}.wasm`));
const handler = `${folder}/handler.wasm`;
writeFileSync(handler, await wrap("toolshape_http"));
writeFileSync(COMPONENT, await wrap("toolshape_component"));
if (profile === "release") writeFileSync("wit/dist/.floor.wasm", await wrap("examples/floor"));
const plug = ["--quiet", "--package=toolshape-plug", "--profile=host"];
run("cargo", "run", ...plug, "--", handler, COMPONENT, "wit/dist/toolshape-http.wasm");
