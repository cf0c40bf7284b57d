// From a keystroke to the next frame with the corpus's largest server loaded, as a ratio to the same
// in the opening example. The pauses let the worker's answers arrive between keys.

import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { withPage } from "../web-demo/test/site.js";

const KEYS = Number(process.env.KEYS ?? 60);
const server = fileURLToPath(new URL("../../shared/corpus/tools/coingecko.json", import.meta.url));

/** Sorted, in milliseconds. */
async function delays(page) {
  await page.getByRole("textbox", { name: /^Source: / }).focus();
  for (let key = 0; key < KEYS; key++) {
    await page.keyboard.press("Space");
    await page.waitForTimeout(key % 4 === 0 ? 300 : 80);
  }
  return (await page.evaluate(() => window.delays.splice(0))).sort((a, b) => a - b);
}

async function measure(page) {
  await page.evaluate(() => {
    window.delays = [];
    addEventListener("keydown", ({ timeStamp }) =>
      requestAnimationFrame(() =>
        setTimeout(() => window.delays.push(performance.now() - timeStamp)),
      ),
    );
  });
  const small = await delays(page);
  await page.locator("input[type=file]").setInputFiles(server);
  await page.getByLabel("Filter the tools").waitFor();
  const large = await delays(page);

  console.log("A keystroke in the playground: the largest server, against the opening example");
  for (const [name, share] of Object.entries({ median: 0.5, "95th percentile": 0.95 })) {
    const [ours, base] = [large, small].map((times) => times[Math.floor(times.length * share)]);
    console.log(`  ${name}: ${(ours / base).toFixed(2)}× (${ours.toFixed(0)} ms)`);
  }
}

if (existsSync(server)) await withPage({}, measure);
else console.log("The playground's benchmark is skipped: the corpus is absent.");
