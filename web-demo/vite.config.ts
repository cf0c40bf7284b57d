import { defineConfig } from "vite";

export default defineConfig({
  // Relative URLs let the site work under any path.
  base: "./",
  build: { chunkSizeWarningLimit: 700 },
  worker: { format: "es" },
  // Only the worker imports these, and Vite would reload the page on finding them late.
  optimizeDeps: { include: ["openapi-sampler", "toolshape > gpt-tokenizer/encoding/o200k_base"] },
  // The package is linked from the folder above.
  server: { fs: { allow: [".", "../npm"] } },
});
