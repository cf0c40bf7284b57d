// Writes each wasm module's loaders. Bundlers follow only paths that are written out, so each module
// needs files of its own. The `imports` in package.json choose among them.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { brotliCompressSync, constants } from "node:zlib";

// Above 9, a little less size takes ten times as long.
const params = { [constants.BROTLI_PARAM_QUALITY]: existsSync("npm/wasm/.optimised") ? 9 : 1 };
const base64 = (file) =>
  brotliCompressSync(readFileSync(`npm/wasm/${file}`), { params }).toString("base64");

/** Each exports a `source`, as `npm/src/loader.ts` declares it. */
const loaders = (file, path = `"../../../wasm/${file}"`) => ({
  // The address comes late, since a bundle that is no ES module has no `import.meta.url`.
  browser: `export const source = () => new URL(${path}, import.meta.url);`,
  // It compiles without `await`, which would stop `require` from loading the package.
  // An `import` of node:fs would also load Node's streams and promises, a sixth of the start-up.
  // Bun's bundler for Node, and esbuild under a user's own conditions, choose this file too. They
  // follow the bare `require`, which stands in for the file that a bundle leaves behind.
  node: `import { createRequire } from "node:module";
function load() {
  let bytes;
  try {
    bytes = createRequire(import.meta.url)("node:fs").readFileSync(new URL(${path}, import.meta.url));
  } catch (error) {
    try {
      return require("./node-bundle.js").source;
    } catch {
      throw error;
    }
  }
  return new WebAssembly.Module(bytes);
}
export const source = load();`,
  // A bundle leaves the package's folder behind, and Deno needs a permission to read from it.
  // Bun's bundler asks for the same file as its runtime.
  "node-bundle": `import { Buffer } from "node:buffer";
import { brotliDecompressSync } from "node:zlib";
export const source = new WebAssembly.Module(brotliDecompressSync(Buffer.from("${base64(file)}", "base64")));`,
  // workerd compiles no wasm at run time.
  workerd: `import compiled from ${path};
export const source = compiled;`,
});

for (const file of readdirSync("npm/wasm").filter((name) => name.endsWith("_bg.wasm"))) {
  const folder = `npm/dist/loader/${file.replace("_bg.wasm", "")}`;
  mkdirSync(folder, { recursive: true });
  for (const [runtime, code] of Object.entries(loaders(file))) {
    writeFileSync(`${folder}/${runtime}.js`, `${code}\n`);
  }
}
