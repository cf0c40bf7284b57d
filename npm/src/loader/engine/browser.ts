import type { Source } from "../source.js";

export const source: Source = () => new URL("../../../wasm/toolshape_bg.wasm", import.meta.url);
