import { readFileSync } from "node:fs";
import type { Source } from "../source.js";

export const source: Source = new WebAssembly.Module(
  readFileSync(new URL("../../../wasm/openapi_bg.wasm", import.meta.url)),
);
