// The wasm module that fits tools and takes calls.

import { source } from "#wasm/toolshape";
import * as wasm from "../wasm/toolshape.js";
import { Runtime } from "./runtime.js";

/** The functions that the `wasm` crate exports. */
export type Wasm = typeof wasm;

export const engine: Runtime<Wasm> = new Runtime(
  wasm,
  source,
  "toolshape is not loaded yet; call `await init()` once before using it",
);
