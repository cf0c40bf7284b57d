// Writes each wasm module's loaders. Bundlers follow only paths that are written out, so each module
// needs files of its own. The `imports` in package.json choose among them.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const base64 = (file) => gzipSync(readFileSync(`npm/wasm/${file}`)).toString("base64");

/** Each exports a `source`, as `npm/src/loader.ts` declares it. */
const loaders = (file, path = `"../../../wasm/${file}"`) => ({
  // The address comes late, since a bundle that is no ES module has no `import.meta.url`.
  browser: `export const source = () => new URL(${path}, import.meta.url);`,
  // It compiles without `await`, which would stop `require` from loading the package.
  node: `import { readFileSync } from "node:fs";
export const source = new WebAssembly.Module(readFileSync(new URL(${path}, import.meta.url)));`,
  // A bundle leaves the package's folder behind.
  "node-bundle": `import { gunzipSync } from "node:zlib";
export const source = new WebAssembly.Module(gunzipSync(Buffer.from("${base64(file)}", "base64")));`,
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
