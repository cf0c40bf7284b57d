import { load } from "./runtime.js";

/** The wasm module's address, the response or bytes that hold it, or a `WebAssembly.Module`. */
export type WasmSource = string | object;

/**
 * Loads the wasm module. In a browser, await it once before anything else. In Node and workerd the
 * package is ready on import, and this does nothing.
 *
 * @param from Default: the file that ships in the package, also exported as
 *   `toolshape/toolshape.wasm`.
 */
export function init(from?: WasmSource): Promise<void> {
  return load(from);
}
