// A result belongs to its input, and agrees with the command.

import { execFileSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { fit } from "toolshape";
import { expect, test, tool } from "./playground.js";

const main = fileURLToPath(new URL("../../npm/dist/cli/main.js", import.meta.url));
const command = (input, ...flags) =>
  spawnSync(process.execPath, [main, "fit", "-", ...flags], { input, encoding: "utf8" }).stdout;

test("an option that the target rejects is shown as that, with a way back", async ({
  app,
  page,
}) => {
  await app.choose("Try a call");
  await expect(app.region("Outcome")).toContainText("Accepted");
  const failure = app.region("The chosen tool").getByRole("alert");
  await app.button("Options").click();
  await page.getByLabel("Spelling of null").selectOption("omit");
  await page.keyboard.press("Escape");
  await expect(failure).toContainText("Spelling of null, under Options");
  await expect(app.region("Outcome")).toBeHidden();

  await app.cell("update_ticket", "gemini").click();
  await app.choose("Export");
  await expect(app.button("Download")).toBeEnabled();
  await app.cell("update_ticket", "openai-strict").click();
  await expect(failure).toBeVisible();
  await expect(app.button("Download")).toBeHidden();

  await page.reload();
  await app.button("Reset null and the prefix").click();
  await expect(app.button("Download")).toBeEnabled();
  await app.setOption("Host's name prefix", "p".repeat(53));
  await expect(failure).toContainText("Host's name prefix, under Options");

  // This one even `check` rejects, so after a reload there is no grid.
  await app.setOption("Host's name prefix", "999");
  await page.reload();
  await app.problems.getByRole("button", { name: "Reset null and the prefix" }).click();
  await expect(app.button("Download")).toBeEnabled();
});

test("while the worker is slow or the source broken, nothing passes for current", async ({
  app,
  page,
}) => {
  await app.choose("Try a call");
  const [detail, accepted] = [app.region("The chosen tool"), page.getByText("Accepted")];
  await accepted.waitFor();

  let release = await app.holdWorker();
  await app.write(app.arguments, { id: 0 });
  await expect(detail).toContainText("Updating…");
  await expect(accepted).toBeHidden();
  await app.cell("add_comment", "openai-strict").click();
  await expect(app.arguments).toBeHidden();
  await release();
  await accepted.waitFor();

  await app.choose("Export");
  await expect(app.button("Download")).toBeEnabled();
  release = await app.holdWorker();
  await app.source.press("x");
  await expect(app.region("Your tools as they are")).toContainText("Updating…");
  await expect(app.button("Download")).toBeDisabled();
  await release();
  await expect(detail).toContainText("Stale");
  await expect(app.button("Copy the JSON")).toBeDisabled();

  release = await app.holdWorker();
  await app.openExample("Nullable arguments");
  await expect(page.getByRole("heading", { name: "Checking your tools" })).toBeVisible();
  await expect(app.problems).toBeEmpty();
  await release();
  await expect(app.toolNames).toHaveText(["edit_event"]);
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
});

test("the diff and the export are the command's, byte for byte", async ({ app, page }) => {
  const schema =
    '{"type": "object", "properties": {"b": {"type": "integer", "default": 1234567890123456789}, "1": {"type": "string"}}}';
  const request = `{"tools": [
    {"type": "function", "function": {"name": "big", "title": "Big", "annotations": {"readOnlyHint": true}, "parameters": ${schema}}},
    {"type": "function", "function": {"name": "now"}},
    {"type": "function", "function": {"name": "dangling", "parameters": {"$ref": "#/none"}}},
    {"type": "web_search"}]}`;
  await app.write(app.source, request);
  await expect(app.toolNames).toHaveText(["big", "now", "dangling"]);
  await app.cell("big", "openai").click();
  for (const name of ["Source tool", "Fitted tool"]) {
    await expect(page.getByRole("textbox", { name })).toContainText("1234567890123456789");
  }

  await app.choose("Export");
  for (const [form, ...flags] of [["MCP tools"], ["Chat Completions", "--chat-completions"]]) {
    await app.choose(form);
    await app.button("Copy the JSON").or(app.button("Copied the JSON")).click();
    await expect.poll(() => app.clipboard()).toBe(command(request, "-t", "openai", ...flags));
  }
  const leftOut = page.getByRole("status", { name: "Left out of the export" }).getByRole("button");
  await expect(leftOut).toHaveText([/entry 4 .* vendor's own/, /dangling is left out: .+/]);
  await leftOut.last().click();
  await expect(app.source.locator(".cm-spotlight")).toContainText("#/none");
});

test("a prefix of 18 is a length, in the page and in each line", async ({ app, page }) => {
  const name = "a".repeat(50);
  await app.write(app.source, tool(name));
  await app.cell(name, "openai").click();
  await app.setOption("Host's name prefix", "18");
  await expect(app.region("As it is")).toContainText("with the host's prefix");
  const [{ name: advertised }] = fit(tool(name), { target: "openai", namePrefix: 18 }).tools;
  await expect(page.getByRole("textbox", { name: "Fitted tool" })).toContainText(`"${advertised}"`);
  for (const usage of ["Adapter", "Fetch", "Library"]) {
    await app.choose(usage);
    await expect(app.line).toContainText("namePrefix: 18 }");
  }
  await app.choose("Proxy");
  const words = execFileSync("sh", ["-c", `printf '%s\n' ${await app.line.textContent()}`]);
  const flags = String(words).split("\n").slice(2, 6);
  expect(JSON.parse(command(JSON.stringify(tool(name)), ...flags)).tools[0].name).toBe(advertised);
});

test("a fitted tool that a target still faults says why", async ({ app, page }) => {
  await app.write(app.source, tool("maybe", { a: { type: ["string", "null"] } }));
  await app.cell("maybe", "gemini").click();
  await app.button("Options").click();
  await page.getByLabel("Spelling of null").selectOption("type-array");
  await expect(app.region("Fitted")).toContainText(/Refused.*after fitting: .+/);
  await page.keyboard.press("Escape");
  await app.choose("Export");
  await expect(app.region("The chosen tool")).toContainText(
    "does not take null as “Spelling of null”",
  );
});

test("every error leads to its place", async ({ app, page }) => {
  const { inputSchema } = tool("");
  await app.write(app.source, [
    tool("good"),
    { nmae: "a", inputSchema },
    { name: "b", inputschema: inputSchema },
    { inputSchema, name: "good" },
  ]);
  await expect(app.problems.getByRole("button")).toHaveCount(3);
  for (const [index, line] of ['"nmae": "a",', '"inputschema": {', '"name": "good"'].entries()) {
    await app.problems.getByRole("button").nth(index).click();
    await expect(app.source.locator(".cm-spotlight").first()).toHaveText(line);
  }

  await app.write(app.source, [
    {
      toolSpec: {
        name: "spec",
        inputSchema: { json: tool("", { n: { type: "integer" } }).inputSchema },
      },
    },
  ]);
  await app.cell("spec", "openai-strict").click();
  await app.region("As it is").getByRole("button", { name: "n must be required" }).click();
  await expect(app.source.locator(".cm-spotlight").first()).toHaveText('"n": {');
  await app.choose("Try a call");
  await app.write(app.arguments, { n: "many" });
  await app.button("$.n").click();
  await expect(app.arguments.locator(".cm-spotlight")).toHaveText('"n": "many"');

  await app.open({ "till.proto": 'syntax = "proto3";\nimport "money.proto";' });
  await app.problems.getByRole("button", { name: "press Open to add it" }).click();
  await expect(page.locator(".source .cm-spotlight")).toHaveText('import "money.proto";');
});
