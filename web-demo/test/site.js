import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { preview } from "vite";
import config from "../playwright.config.js";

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

/** For scripts outside the test runner: visits the site, and hands over the loaded page. */
export async function withPage(options, use) {
  const browser = await chromium.launch(config.use.launchOptions);
  const site = await serveSite();
  try {
    const page = await browser.newPage({ viewport: config.use.viewport, ...options });
    page.setDefaultTimeout(config.timeout);
    await page.goto(site.url);
    await page.getByRole("region", { name: "Fitted" }).waitFor();
    await use(page);
  } finally {
    await Promise.all([browser.close(), site.close()]);
  }
}
