import { defineConfig } from "vite";

export default defineConfig({
  // Relative URLs let the site work under any path.
  base: "./",
  build: { chunkSizeWarningLimit: 700 },
  worker: { format: "es" },
  // Only the worker imports this, and Vite would reload the page on finding it late.
  optimizeDeps: { include: ["openapi-sampler"] },
  // The package is linked from the folder above.
  server: { fs: { allow: [".", "../npm"] } },
});
