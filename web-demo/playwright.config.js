import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "test",
  reporter: "list",
  forbidOnly: Boolean(process.env.CI),
  // Generous, since the module may be unoptimised, and the machine small and busy.
  timeout: 300_000,
  expect: { timeout: 90_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: { executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] },
  },
});
