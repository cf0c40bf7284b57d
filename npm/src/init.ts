import { engine } from "./engine.js";
import { ToolshapeError } from "./error.js";
import { GENERATOR_ENTRIES, imported } from "./runtime.js";

/** A wasm module's address, the response or bytes that hold it, or a `WebAssembly.Module`. */
export type WasmSource = string | object;

/**
 * Loads the wasm behind the entries imported so far. In a browser, await it before anything else.
 * In Node and workerd the package is ready on import, and this does nothing.
 *
 * @param from Default: the package's own `toolshape/toolshape.wasm`.
 * @param generatorsFrom Read only if `toolshape/graphql`, `toolshape/protobuf`,
 *   `toolshape/search` or `toolshape/diff` is imported.
 *   Default: the package's own `toolshape/generators.wasm`.
 * @param openapiFrom Read only if `toolshape/openapi` is imported.
 *   Default: the package's own `toolshape/openapi.wasm`.
 */
export async function init(
  from?: WasmSource,
  generatorsFrom?: WasmSource,
  openapiFrom?: WasmSource,
): Promise<void> {
  await Promise.all([
    engine.load(from),
    imported.generators
      ?.load(generatorsFrom)
      .catch(explain(GENERATOR_ENTRIES, "generators", "second")),
    imported.openapi?.load(openapiFrom).catch(explain("toolshape/openapi", "openapi", "third")),
  ]);
}

function explain(entries: string, module: string, position: string): (cause: unknown) => never {
  return (cause) => {
    const remedy = `give \`init\` the address of toolshape/${module}.wasm as its ${position} argument`;
    const message = `${entries} did not load (${cause}); ${remedy}`;
    throw new ToolshapeError("not-initialized", message, { cause });
  };
}
