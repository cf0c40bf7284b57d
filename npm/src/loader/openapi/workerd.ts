// @ts-expect-error The types beside the file describe its exports, but workerd imports it whole.
import compiled from "../../../wasm/openapi_bg.wasm";
import type { Source } from "../source.js";

export const source: Source = compiled;
