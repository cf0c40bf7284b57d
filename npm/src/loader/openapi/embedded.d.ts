/** The wasm module, gzipped, in base64. `scripts/embed-wasm.mjs` writes it. */
declare const embedded: string;
export default embedded;
