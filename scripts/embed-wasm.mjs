// Writes each wasm module as JavaScript, for its loader `node-bundle.ts`.

import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const MODULES = { engine: "toolshape", generators: "generators", openapi: "openapi" };

for (const [loader, module] of Object.entries(MODULES)) {
  const base64 = gzipSync(readFileSync(`npm/wasm/${module}_bg.wasm`)).toString("base64");
  writeFileSync(`npm/dist/loader/${loader}/embedded.js`, `export default "${base64}";\n`);
}
