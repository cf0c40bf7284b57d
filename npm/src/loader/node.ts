import { readFileSync } from "node:fs";

/** Compiled without `await`, which at the top level would stop `require` from loading the package. */
export const source: WebAssembly.Module | URL = new WebAssembly.Module(
  readFileSync(new URL("../../wasm/toolshape_bg.wasm", import.meta.url)),
);
