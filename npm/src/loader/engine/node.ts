import { readFileSync } from "node:fs";
import type { Source } from "../source.js";

export const source: Source = new WebAssembly.Module(
  readFileSync(new URL("../../../wasm/toolshape_bg.wasm", import.meta.url)),
);
