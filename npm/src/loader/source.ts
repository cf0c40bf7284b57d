/** What each loader exports: the module itself, or a way to its address for `init` to fetch. */
export type Source = WebAssembly.Module | (() => URL);
