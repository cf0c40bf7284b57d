import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const isOptimised = existsSync(new URL("../wasm/.optimised", import.meta.url));
const skip = !isOptimised && !process.env.CI && "the wasm is not optimised; run `make package`";

// Each would exceed its budget if it came to link the libraries that only another needs.
for (const [module, most] of Object.entries({
  toolshape: 1_000_000,
  generators: 1_000_000,
  openapi: 300_000,
})) {
  test(`${module}.wasm has at most ${most} bytes gzipped`, { skip }, () => {
    const bytes = readFileSync(new URL(import.meta.resolve(`toolshape/${module}.wasm`)));
    const { length } = gzipSync(bytes, { level: 9 });
    assert.ok(length <= most, `it has ${length}; \`node bench/size.bench.mjs\` shows its parts`);
  });
}
