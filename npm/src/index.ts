export { type ErrorKind, ToolshapeError } from "./error.js";
export { init, type WasmSource } from "./runtime.js";
export type * from "./types.js";
