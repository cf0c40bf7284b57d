import type { Source } from "./source.js";

/**
 * Bundlers know this form without a plugin, and copy the file beside their output. It is not
 * evaluated on import, since a bundle that is no ES module has no `import.meta.url`.
 */
export const source: Source = () => new URL("../../wasm/toolshape_bg.wasm", import.meta.url);
