// @ts-expect-error The types beside the file describe its exports, but workerd imports it whole.
import compiled from "../../wasm/toolshape_bg.wasm";
import type { Source } from "./source.js";

/** workerd compiles no wasm at run time, so the module is a static import. */
export const source: Source = compiled;
