/** Bundlers know this form without a plugin, and copy the file beside their output. */
export const source: WebAssembly.Module | URL = new URL(
  "../../wasm/toolshape_bg.wasm",
  import.meta.url,
);
