import { fileURLToPath } from "node:url";
import { preview } from "vite";

/** Serves the built site, under a path that the build knew nothing of. */
export async function serveSite() {
  const base = "/some/folder/";
  const server = await preview({
    root: fileURLToPath(new URL("..", import.meta.url)),
    base,
    preview: { host: "127.0.0.1", port: 0 },
    logLevel: "error",
  });
  return {
    url: `http://127.0.0.1:${server.httpServer.address().port}${base}`,
    close: () => server.close(),
  };
}
