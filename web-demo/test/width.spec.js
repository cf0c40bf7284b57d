// It works at any width.

import { expect, test, tool } from "./playground.js";

test.use({ viewport: { width: 360, height: 800 } });

/** Whether a click in the middle of it would reach it. */
const isUncovered = (element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
};

test("long names are whole, and what is chosen scrolls into view", async ({ app, page }) => {
  const names = ["a", "b"].map((end) => `list_org_repository_security_advisories_${end}`);
  await app.write(
    app.source,
    names.map((name) => tool(name)),
  );
  await expect(app.toolNames).toHaveText(names);
  for (const width of [1440, 360]) {
    await page.setViewportSize({ width, height: 800 });
    const cut = await page
      .locator("tbody th span, .subject h2")
      .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).length);
    expect(cut).toBe(0);
  }
  for (const target of ["portable", "openai"]) {
    await page.getByLabel("Target", { exact: true }).selectOption(target);
    await expect.poll(() => app.cell(names[0], target).evaluate(isUncovered)).toBe(true);
  }

  const files = Array.from({ length: 9 }, (_, i) => [
    `a_long_name_${i}.proto`,
    `syntax = "proto3"; ${i === 8 ? "oops" : `// ${i}`}`,
  ]);
  await app.open(Object.fromEntries(files));
  await app.problems.getByRole("button", { name: "a_long_name_8" }).click();
  await expect.poll(() => app.fileNames.last().evaluate(isUncovered)).toBe(true);
});

test("a finding about a removed keyword lights its own line", async ({ app, page }) => {
  const tags = {
    type: "array",
    uniqueItems: true,
    items: { type: "string" },
    title: "The ticket's tags",
  };
  await app.write(app.source, tool("tag", { tags }));
  await app.cell("tag", "gemini").click();
  await app.region("As it is").getByRole("button", { name: "uniqueItems" }).click();
  await expect(page.locator(".diff .cm-spotlight")).toHaveText(['"uniqueItems": true,']);
  await expect(page.locator(".diff .cm-removed.cm-spotlight")).toBeInViewport();
});

test("findings past the first 200 can be reached", async ({ app, page }) => {
  const properties = Array.from({ length: 210 }, (_, i) => [`p${i}`, { type: "string" }]);
  await app.open({ "wide.json": JSON.stringify(tool("wide", Object.fromEntries(properties))) });
  const side = app.region("As it is");
  await side.getByText("Show more").click();
  await side.locator(".finding", { hasText: "p209" }).click();
  await expect(page.locator(".diff .cm-spotlight")).toContainText('"p209"');
});
