// Takes the picture in the README.

import { fileURLToPath } from "node:url";
import { withPage } from "./test/site.js";

await withPage({ viewport: { width: 1400, height: 860 } }, async (page) => {
  await page.locator(".detail[aria-busy=false]").waitFor();
  await page.screenshot({
    path: fileURLToPath(new URL("../docs/playground.png", import.meta.url)),
  });
});
