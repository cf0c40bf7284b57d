// The wasm module that makes catalogs from GraphQL and protobuf, and ranks and compares tools.
// It is a module of its own so that an app which only fits tools never loads them.

import { source } from "#wasm/generators";
import * as wasm from "../wasm/generators.js";
import { GENERATOR_ENTRIES, imported, Runtime } from "./runtime.js";

export const generators: Runtime<typeof wasm> = new Runtime(
  wasm,
  source,
  `${GENERATOR_ENTRIES} are not loaded yet; call \`await init()\` after importing them`,
);

imported.generators = generators;
