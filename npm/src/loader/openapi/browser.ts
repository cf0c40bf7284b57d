import type { Source } from "../source.js";

export const source: Source = () => new URL("../../../wasm/openapi_bg.wasm", import.meta.url);
