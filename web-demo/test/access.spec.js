import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./playground.js";

async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.flatMap(({ id, nodes }) =>
        nodes.map((it) => `${id}: ${it.target} ${it.failureSummary}`),
      ),
    )
    .toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
}

for (const [look, colorScheme, viewport] of [
  ["light and wide", "light", { width: 1440, height: 900 }],
  ["dark and narrow", "dark", { width: 360, height: 800 }],
]) {
  test.describe(look, () => {
    test.use({ colorScheme, viewport });

    test("has no serious axe finding, and does not scroll sideways", async ({ app, page }) => {
      await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
      await expectAccessible(page);

      await app.choose("Export");
      await app.button("Download").waitFor();
      await app.button("Options").click();
      await expectAccessible(page);
      await page.keyboard.press("Escape");

      await app.button("Workspace:").click();
      await app.button("Delete An issue tracker").click();
      await expectAccessible(page);
      await page.keyboard.press("Escape");

      await app.openExample("A FieldMask update");
      await app.region("Backend request").waitFor();
      await app.source.press("x");
      await app.stale.waitFor();
      await expectAccessible(page);
    });
  });
}

test("the chosen theme outlasts a reload", async ({ app, page }) => {
  await app.button("Switch to the dark theme").click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("progress shows until the module has loaded", async ({ app, page }) => {
  const { promise: released, resolve: release } = Promise.withResolvers();
  await page.context().route("**/*.wasm", async (route) => {
    await released;
    await route.continue();
  });
  await page.reload();
  await expect(page.getByRole("progressbar", { name: "Loading toolshape" })).toBeVisible();
  await expect(app.source).toContainText("update_ticket");
  release();
  await expect(app.toolNames).toHaveCount(3);
  await expect(page.getByRole("progressbar")).toHaveCount(0);
});
