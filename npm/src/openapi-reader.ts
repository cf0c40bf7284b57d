// The wasm module that makes catalogs from OpenAPI. It is a module of its own so that no other
// entry loads its YAML parser.

import { source } from "#wasm/openapi";
import * as wasm from "../wasm/openapi.js";
import { imported, Runtime } from "./runtime.js";

export const reader: Runtime<typeof wasm> = new Runtime(
  wasm,
  source,
  "toolshape/openapi is not loaded yet; call `await init()` after importing it",
);

imported.openapi = reader;
