// Writes the wasm module as JavaScript, for `npm/src/loader/node-bundle.ts`.

import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const base64 = gzipSync(readFileSync("npm/wasm/toolshape_bg.wasm")).toString("base64");
writeFileSync("npm/dist/loader/embedded.js", `export default "${base64}";\n`);
