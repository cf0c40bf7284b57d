import { readFileSync } from "node:fs";
import type { Source } from "./source.js";

/** Compiled without `await`, which at the top level would stop `require` from loading the package. */
export const source: Source = new WebAssembly.Module(
  readFileSync(new URL("../../wasm/toolshape_bg.wasm", import.meta.url)),
);
