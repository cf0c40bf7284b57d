import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { check, fit, targets } from "toolshape";
import { expect, test, tool } from "./playground.js";

const tracker = readFileSync(new URL("../src/examples/tracker.json", import.meta.url), "utf8");

test("the grid has the package's verdicts, in words and shapes, and follows the keyboard", async ({
  app,
  page,
}) => {
  const expected = JSON.parse(tracker).tools.flatMap((source) =>
    targets().map(({ name }) => {
      const grades = check(source, { target: name }).map(({ grade }) => grade);
      const verdict = grades.includes("error") ? "refused" : grades.length ? "mangled" : "fine";
      return `${source.name} on ${name}: ${verdict}`;
    }),
  );
  const cells = await page
    .getByRole("grid")
    .getByRole("button")
    .evaluateAll((buttons) =>
      buttons.map((it) => ({
        label: it.ariaLabel,
        shape: getComputedStyle(it, "::before").maskImage,
      })),
    );
  expect(cells.map(({ label }) => label).sort()).toEqual(expected.sort());
  expect(new Set(cells.map(({ shape }) => shape)).size).toBe(3);

  await app.cell("update_ticket", "openai-strict").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowRight");
  await expect(app.cell("tickets.search", "anthropic")).toBeFocused();
  await expect(page.getByRole("heading", { name: "tickets.search" })).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(page.getByLabel("Target", { exact: true })).toBeFocused();
});

test("the diff shows both versions, and a finding leads to its place", async ({ app, page }) => {
  const bytes = ({ tools }) => `${JSON.stringify(tools[0].inputSchema).length} bytes`;
  await expect(app.region("As it is")).toContainText("Refused");
  await expect(app.region("As it is")).toContainText(bytes(JSON.parse(tracker)));
  await expect(app.region("Fitted")).toContainText("Fine");
  await expect(app.region("Fitted")).toContainText(
    bytes(fit(tracker, { target: "openai-strict" })),
  );
  const added = page.getByRole("textbox", { name: "Fitted tool" }).locator(".cm-changedLine");
  await expect(added.first()).toHaveText('"type": "array",');

  await app.region("Fitted").getByRole("button", { name: "labels" }).click();
  for (const editor of [app.source, page.getByRole("textbox", { name: "Source tool" })]) {
    await expect(editor.locator(".cm-spotlight").first()).toHaveText('"labels": {');
    await expect(editor.locator(".cm-spotlight")).toHaveCount(4);
  }

  await page.setViewportSize({ width: 390, height: 844 });
  await page.getByRole("textbox", { name: "Source tool" }).waitFor({ state: "detached" });
  await app.region("Fitted").getByRole("button", { name: "labels" }).click();
  const lit = page.locator(".diff .cm-spotlight").first();
  await expect(lit).toHaveText('"labels": {');
  await expect(lit).toBeInViewport();
});

test("the diff opens at the first change, below lines that wrap", async ({ app, page }) => {
  const long = { type: "string", description: "A long story. ".repeat(150) };
  const properties = { a: long, b: long, c: { type: "integer", const: 1 } };
  await app.write(app.source, tool("wordy", properties));
  await app.cell("wordy", "gemini").click();
  await expect(
    page.locator(".cm-merge-a .cm-changedLine", { hasText: '"const"' }),
  ).toBeInViewport();
  const top = async (side) =>
    (await page.locator(`.cm-merge-${side} .cm-line`).last().boundingBox()).y;
  await expect.poll(async () => Math.abs((await top("a")) - (await top("b")))).toBeLessThan(2);
});

test("a call is restored, repaired or refused", async ({ app }) => {
  await app.choose("Try a call");
  await expect(app.arguments).toContainText('{"key": "team", "value": "billing"}');
  await app.expectJson("Restored arguments", {
    id: 42,
    labels: { team: "billing", area: "refunds" },
    priority: 1,
  });

  await app.write(app.arguments, { id: "7", labels: [], priority: null });
  await app.expectJson("Restored arguments", { id: 7, labels: {} });
  await expect(app.region("Repairs")).toContainText("/id");

  await app.write(app.arguments, '{"id": 4611686018427387907, "labels": [], "priority": null}');
  await expect(app.region("Restored arguments")).toContainText("4611686018427387907");

  const bad = { id: 0, labels: [], priority: null };
  await app.write(app.arguments, bad);
  const { result } = fit(tracker, { target: "openai-strict" }).call("update_ticket", bad);
  await expect(app.region("Tool result").locator("pre")).toHaveText(result.content[0].text);

  await app.button("Reset").click();
  await expect(app.region("Outcome")).toContainText("Accepted");

  await app.openExample("Header parameters");
  await expect(app.region("Headers")).toContainText("Mcp-Param-Region: eu-west");
});

test("a schema whose example would be endless still gets an answer", async ({ app }) => {
  const wide = (value) =>
    Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`p${i}`, value]));
  const level = (inner) => ({
    type: "object",
    properties: wide(inner),
    required: Object.keys(wide()),
  });
  const $defs = { d8: { type: "string", minLength: 1e9 } };
  for (let depth = 0; depth < 8; depth++)
    $defs[`d${depth}`] = level({ $ref: `#/$defs/d${depth + 1}` });
  await app.open({
    "wide.json": JSON.stringify({ name: "wide", inputSchema: { ...$defs.d0, $defs } }),
  });
  await app.cell("wide", "mcp").click();
  await app.choose("Try a call");
  await expect(app.region("Outcome")).toContainText("Refused");
});

test("every example opens with a call that is accepted", async ({ app, page }) => {
  const titles = await page.locator(".menu strong").allTextContents();
  expect(titles).toHaveLength(9);
  for (const title of titles) {
    await app.openExample(title);
    await page.getByRole("radio", { name: /^Try a/ }).check();
    await expect(app.region("Outcome")).toContainText("Accepted");
    await expect(app.problems).toBeEmpty();
  }
});

test("exports and the line to copy follow the options", async ({ app, page }) => {
  await app.button("Copy the line").click();
  await expect
    .poll(() => app.clipboard())
    .toBe('withToolshape(transport, { target: "openai-strict" })');

  const namePrefix = `it's "$HOME"`;
  await app.button("Options").click();
  await page.getByLabel("Spelling of null").selectOption("type-array");
  await page.getByLabel("Host's name prefix").fill(namePrefix);
  await page.getByLabel("Repair a model's").uncheck();
  await page.keyboard.press("Escape");
  const options = { target: "openai-strict", nullable: "type-array", namePrefix, repair: false };

  const withToolshape = (_, given) => given;
  const adapter = new Function(
    "withToolshape",
    "transport",
    `return ${await app.line.textContent()}`,
  );
  expect(adapter(withToolshape)).toEqual(options);
  await app.choose("Proxy");
  const words = execFileSync("sh", ["-c", `printf '%s|' ${await app.line.textContent()}`], {
    encoding: "utf8",
  });
  expect(words).toBe(
    `toolshape|proxy|--target|openai-strict|--nullable|type-array|--name-prefix|${namePrefix}|--no-repair|--|COMMAND...|`,
  );

  const toolset = fit(tracker, options);
  await app.choose("Export");
  await app.button("Copy the JSON").click();
  await app.expectCopiedJson({ tools: toolset.tools });

  await app.choose("Chat Completions");
  await expect(page.getByRole("textbox", { name: "Exported JSON" })).toContainText('"function": {');
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    app.button("Download").click(),
  ]);
  expect(download.suggestedFilename()).toBe("declarations.openai-strict.json");
  expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toEqual({
    tools: toolset.declarations({ chatCompletions: true }),
  });
});
