// From a keystroke to the next frame with the corpus's largest servers loaded, as a ratio to the
// same in the opening example. The pauses let the worker's answers arrive between keys.

import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { withPage } from "../web-demo/test/site.js";
import { median, quantile, report } from "./race.mjs";

const KEYS = Number(process.env.KEYS ?? 60);
const corpus = fileURLToPath(new URL("../../shared/corpus/tools/", import.meta.url));
const SERVERS = { "most bytes": "coingecko.json", "most tools": "github.json" };

/** In milliseconds. */
async function delays(page) {
  await page.getByRole("textbox", { name: /^Source: / }).focus();
  for (let key = 0; key < KEYS; key++) {
    await page.keyboard.press("Space");
    await page.waitForTimeout(key % 4 === 0 ? 300 : 80);
  }
  return page.evaluate(() => window.delays.splice(0));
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
    const [usual, slowest] = [median(large), quantile(large, 0.95)].map((it) => it.toFixed(0));
    const note = `${usual} ms, and ${slowest} ms at the 95th percentile`;
    report(
      label,
      large.map((delay) => delay / median(small)),
      { note },
    );
  }
}

if (existsSync(corpus)) await withPage({}, measure);
else console.log("The playground's benchmark is skipped: the corpus is absent.");
