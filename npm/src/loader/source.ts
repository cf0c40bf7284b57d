/**
 * What each loader exports: the module itself, or a way to its address for `init` to fetch.
 *
 * Bundlers follow only paths that are written out, so each module has its own loaders:
 * - `browser` gives the address late, since a bundle that is no ES module has no `import.meta.url`.
 * - `node` compiles without `await`, which would stop `require` from loading the package.
 * - `node-bundle` carries the module inside it, since a bundle leaves the package's folder behind.
 * - `workerd` imports it, since workerd compiles no wasm at run time.
 */
export type Source = WebAssembly.Module | (() => URL);
