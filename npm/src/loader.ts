// The types of `#wasm/NAME`. `scripts/write-loaders.mjs` writes the code for each runtime.

/** The module itself, or a way to its address for `init` to fetch. */
export type Source = WebAssembly.Module | (() => URL);

export declare const source: Source;
