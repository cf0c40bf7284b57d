// From a keystroke to the next frame with the corpus's largest servers loaded, as a ratio to the
// same in the opening example. The pauses let the worker's answers arrive between keys.

import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { withPage } from "../web-demo/test/site.js";

const KEYS = Number(process.env.KEYS ?? 60);
const corpus = fileURLToPath(new URL("../../shared/corpus/tools/", import.meta.url));
const SERVERS = { "most bytes": "coingecko.json", "most tools": "github.json" };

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
  console.log("A keystroke in the playground, against one in the opening example");
  for (const [label, file] of Object.entries(SERVERS)) {
    const [{ name }] = JSON.parse(readFileSync(corpus + file, "utf8")).tools;
    await page.locator("input[type=file]").setInputFiles(corpus + file);
    await page.getByRole("heading", { name }).waitFor();
    const large = await delays(page);
    const ratio = (share) => {
      const [ours, base] = [large, small].map((times) => times[Math.floor(times.length * share)]);
      return `${(ours / base).toFixed(2)}× (${ours.toFixed(0)} ms)`;
    };
    console.log(`  ${label}: median ${ratio(0.5)}, 95th percentile ${ratio(0.95)}`);
  }
}

if (existsSync(corpus)) await withPage({}, measure);
else console.log("The playground's benchmark is skipped: the corpus is absent.");
