// The wasm module that makes catalogs from GraphQL and protobuf, and ranks and compares tools.
// It is a module of its own so that an app which only fits tools never loads them.

import { source } from "#wasm/generators";
import * as wasm from "../wasm/generators.js";
import { imported, Runtime } from "./runtime.js";

export const generators: Runtime<typeof wasm> = new Runtime(
  wasm,
  source,
  "toolshape/graphql and toolshape/protobuf are not loaded yet; call `await init()` after importing them, toolshape/search or toolshape/diff",
);

imported.generators = generators;
