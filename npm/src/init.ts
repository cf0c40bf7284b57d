import { engine } from "./engine.js";
import { ToolshapeError } from "./error.js";
import { imported } from "./runtime.js";

/** A wasm module's address, the response or bytes that hold it, or a `WebAssembly.Module`. */
export type WasmSource = string | object;

/**
 * Loads the wasm behind the entries imported so far. In a browser, await it before anything else.
 * In Node and workerd the package is ready on import, and this does nothing.
 *
 * @param from Default: the package's own `toolshape/toolshape.wasm`.
 * @param generatorsFrom Read only if `toolshape/graphql` or `toolshape/protobuf` is imported.
 *   Default: the package's own `toolshape/generators.wasm`.
 */
export async function init(from?: WasmSource, generatorsFrom?: WasmSource): Promise<void> {
  const generators = imported.generators?.load(generatorsFrom).catch((cause: unknown) => {
    const remedy = "give `init` the address of toolshape/generators.wasm as its second argument";
    const message = `toolshape/graphql and toolshape/protobuf did not load (${cause}); ${remedy}`;
    throw new ToolshapeError("not-initialized", message, { cause });
  });
  await Promise.all([engine.load(from), generators]);
}
