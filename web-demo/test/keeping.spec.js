// Work is never lost, and a link holds only what the page shows.

import { readFileSync } from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";
import { expect, test, tool } from "./playground.js";

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8").trim();
const savedLink = fixture("link-v1.txt");
const link = (text) => `#v1.${deflateSync(text).toString("base64url")}`;
const proto = (text) => `syntax = "proto3";\n${text}`;

test("what the first release saved opens whole, and only once", async ({ app, page }) => {
  // A page of the site that saves nothing. Without an icon, the browser would ask for one in vain.
  const blank = { contentType: "text/html", body: '<link rel="icon" href="logo.svg">' };
  await page.route("**/blank", (route) => route.fulfill(blank));
  await page.goto(`${app.site}blank`);
  await page.evaluate((saved) => {
    localStorage.clear();
    localStorage.setItem("toolshape.work.v1", saved);
  }, fixture("storage-v1.txt"));
  await app.visit();
  await expect(app.cell("grüße", "gemini")).toHaveAttribute("aria-pressed", "true");
  await app.expectJson("Restored arguments", { n: 12 });
  await expect(app.line).toContainText('applyDefaults: true, namePrefix: "shop_"');

  await page.reload();
  await expect(app.workspaceNames).toHaveText(["My JSON", "My GraphQL", "My Protobuf"]);
  await app.choose("Protobuf");
  await expect(app.fileNames).toHaveText(["till.proto", "shop/money.proto"]);
  await app.expectJson("Restored arguments", { cents: 250 });
  await app.choose("GraphQL");
  await expect(app.fileNames).toHaveText(["ping.graphql", "api.graphql", "scalars.json"]);
  await app.expectJson("Restored arguments", { on: 0 });
});

test("examples, links and other kinds of source open beside the visitor's work", async ({
  app,
  page,
}) => {
  await app.write(app.source, tool("mine"));
  await app.cell("mine", "gemini").click();
  await app.openExample("Maps under strict mode");
  await app.openExample("Nullable arguments");
  await app.openExample("Maps under strict mode");
  await app.open({ "other.json": JSON.stringify(tool("other")) });

  await app.visit(savedLink);
  await expect(app.toolNames).toHaveText(["Open", "Pay"]);
  await expect(app.region("Backend request")).toContainText("08 fa 01");
  await expect(app.line).toHaveText(
    'fit(fromProtobuf({ files, encoding: "binary" }), { target: "gemini", nullable: "omit", applyDefaults: true, assertFormats: true, namePrefix: "shop_", repair: false })',
  );
  await app.choose("JSON");
  await page.reload();
  await expect(app.toolNames).toHaveText(["other"]);
  await expect(app.workspaceNames).toHaveText([
    "Shared link",
    "other.json",
    "Nullable arguments",
    "Maps under strict mode",
    "An issue tracker",
  ]);
  await app.showWorkspace("An issue tracker");
  await expect(app.cell("mine", "gemini")).toHaveAttribute("aria-pressed", "true");
});

test("an older tab follows a newer one, and a race keeps both versions", async ({ app, page }) => {
  const newer = await app.newTab();
  await newer.write(newer.source, tool("newer"));
  await expect(app.toolNames).toHaveText(["newer"]);

  // A tab that the browser has put to sleep hears of no change.
  await page.addInitScript(() => {
    for (const type of ["storage", "focus", "blur"]) {
      addEventListener(type, (event) => event.stopImmediatePropagation());
    }
  });
  await page.reload();
  await expect(app.toolNames).toHaveText(["newer"]);
  await newer.write(newer.source, tool("newest"));
  await newer.page.reload();
  await app.cell("newer", "gemini").click();
  await app.write(app.source, tool("older"));
  await expect(app.messages).toContainText("Both versions are kept");
  await expect(app.toolNames).toHaveText(["older"]);
  await expect(newer.workspaceNames).toHaveText([
    "An issue tracker (other version)",
    "An issue tracker",
  ]);
  await expect(newer.toolNames).toHaveText(["newest"]);
});

test("opened files replace none", async ({ app }) => {
  await app.write(app.source, tool("mine"));
  await app.open({ "query.graphql": "type Query { book(on: Day): Book }" });
  await app.open({ "book.graphql": "scalar Day\ntype Book { id: ID }" });
  await app.open({ "get.graphql": "query Get($on: Day) { book(on: $on) { id } }" });
  await app.problems.getByRole("button", { name: "map each in the file scalars.json" }).click();
  await expect(app.source).toHaveAccessibleName("Source: scalars.json");
  await app.open({ "mappings.json": '{"Day": "integer"}' });
  await app.choose("Try a call");
  await app.expectJson("Restored arguments", { on: 0 });

  await app.open({ "types.proto": proto("package b; message B {}") });
  await app.open({ "types.proto": proto("package a; message A {}") });
  await app.open({
    "main.proto": proto(
      'import "a/types.proto"; import "b/types.proto"; service S { rpc Turn(a.A) returns (b.B); }',
    ),
  });
  await expect(app.fileNames).toHaveText(["b/types.proto", "a/types.proto", "main.proto"]);
  await expect(app.toolNames).toHaveText(["Turn"]);
  await app.choose("JSON");
  await expect(app.toolNames).toHaveText(["mine"]);
});

test("deleting takes two steps, and Undo reverts nothing else", async ({ app, page }) => {
  await app.open({ "a.proto": "// first", "b.proto": "// second", "c.proto": "// third" });
  await app.button("Remove a.proto").dblclick();
  await expect(app.fileNames).toHaveCount(3);
  await app.button("Remove a.proto").click();
  await app.confirm("Remove").dblclick();
  await expect(app.fileNames).toHaveText(["b.proto", "c.proto"]);
  await app.write(app.source, "// edited");
  await app.button("Undo").click();
  await expect(app.source).toHaveText("// first");
  await app.choose("b.proto");
  await expect(app.source).toHaveText("// edited");

  await app.button("Workspace:").click();
  await app.button("Rename a.proto").first().click();
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("Shop");
  await page.keyboard.press("Enter");
  await app.button("Delete Shop").dblclick();
  await app.button("Delete Shop").click();
  await app.confirm("Delete").click();
  await expect(app.workspaceNames).toHaveText(["An issue tracker"]);
  await app.button("Undo").click();
  await expect(app.source).toHaveText("// edited");
  await app.button("Workspace:").click();
  await app.button("Delete An issue tracker").click();
  await app.confirm("Delete").click();
  await page.reload();
  await expect(app.workspaceNames).toHaveText(["Shop"]);
});

test("each file and each call has a history of its own", async ({ app, page }) => {
  await app.choose("Try a call");
  await app.write(app.arguments, { id: 7, labels: [], priority: null });
  await app.cell("add_comment", "openai-strict").click();
  await expect(app.arguments).toContainText("next release");
  await app.arguments.press("ControlOrMeta+z");
  await expect(app.button("Reset")).toBeHidden();
  await expect(app.arguments).not.toContainText("labels");
  await app.cell("update_ticket", "openai-strict").click();
  await app.button("Reset").click();
  await expect(app.arguments).toContainText("billing");
  await app.arguments.press("ControlOrMeta+z");
  await app.expectJson("Restored arguments", { id: 7, labels: {} });

  await app.open({ "a.proto": "// first", "b.proto": "// second" });
  await expect(app.source).toHaveText("// first");
  await app.write(app.source, "// oops");
  await app.choose("b.proto");
  await app.source.press("ControlOrMeta+z");
  await expect(app.source).toHaveText("// second");
  await app.choose("a.proto");
  await app.source.focus();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(app.source).toHaveText("// first");
});

test("a link holds only what is on show, and a reload after Share reverts nothing", async ({
  app,
  page,
}) => {
  await app.choose("Try a call");
  await app.write(app.arguments, { body: "a secret" });
  await app.write(app.source, [
    tool("first", { n: {} }),
    tool("grüße", { n: { type: "integer" } }),
  ]);
  await app.cell("first", "gemini").click();
  await app.write(app.arguments, { n: "private" });
  await app.cell("grüße", "gemini").click();
  await app.write(app.arguments, { n: 12 });
  await app.button("Share").click();
  await expect(app.messages).toContainText("Link copied");
  const { hash } = new URL(await app.clipboard());
  expect(inflateSync(Buffer.from(hash.slice(4), "base64url")).toString()).not.toMatch(
    /secret|private/,
  );

  await page.reload();
  await expect(app.workspaceNames).toHaveCount(1);
  await app.button("Share").click();
  await expect(page).toHaveURL(app.site + hash);
  await app.write(app.arguments, { n: 13 });
  await app.setOption("Host's name prefix", "shop_");
  await page.reload();
  await app.expectJson("Restored arguments", { n: 13 });
  await expect(app.line).toContainText("shop_");

  await app.visit(hash);
  await expect(app.cell("grüße", "gemini")).toHaveAttribute("aria-pressed", "true");
  await app.expectJson("Restored arguments", { n: 12 });
  await expect(app.workspaceNames).toHaveText(["An issue tracker (2)", "An issue tracker"]);
});

test("a link leaves out what is typed in another view, or for a stale tool", async ({
  app,
  page,
}) => {
  await app.choose("Try a call");
  await app.write(app.arguments, "a call");
  await app.choose("Result");
  await app.write(page.getByRole("textbox", { name: "Reply" }), "a reply");
  expect(await app.shared()).toMatchObject({ calls: [], replies: [{ text: "a reply" }] });
  await app.choose("Schema");
  expect(await app.shared()).toMatchObject({ calls: [], replies: [] });
  await app.choose("Try a call");
  expect(await app.shared()).toMatchObject({ calls: [{ text: "a call" }], replies: [] });
  await app.write(app.source, "another source");
  expect(await app.shared()).toMatchObject({ tool: "", calls: [], replies: [] });
});

test("a file cannot be renamed to a name that was taken meanwhile", async ({ app, page }) => {
  const other = await app.newTab();
  await app.open({ "a.proto": "// first" });
  await other.showWorkspace("a.proto");
  await app.button("Rename a.proto").click();
  await page.getByRole("textbox", { name: /^The path/ }).fill("b.proto");
  await other.open({ "b.proto": "// second" });
  await expect(app.fileNames).toHaveCount(2);
  await page.keyboard.press("Enter");
  await page.reload();
  await expect(app.fileNames).toHaveText(["b (2).proto", "b.proto"]);
});

test("work that cannot be saved is marked, and leaving it needs consent", async ({ app, page }) => {
  await app.open({ "big.proto": `// ${"x".repeat(99)}\n`.repeat(60_000) });
  await expect(app.button("Workspace:")).toContainText("Not saved");
  await app.choose("JSON");
  const [dialog] = await Promise.all([
    page.waitForEvent("dialog"),
    page.close({ runBeforeUnload: true }),
  ]);
  expect(dialog.type()).toBe("beforeunload");
  await dialog.accept();
});

test("a damaged or oversized link gives a message and leaves saved work alone", async ({
  app,
  page,
}) => {
  await app.write(app.source, tool("mine"));
  await expect(app.toolNames).toHaveText(["mine"]);
  const misfiled = { kind: "json", files: [{ name: "a.proto", role: "proto", text: "" }] };
  for (const [fragment, message] of [
    [savedLink.slice(0, -9), "damaged"],
    ["#v1.%%%", "damaged"],
    ["#nonsense", "damaged"],
    [link('{"kind": "json", "files": []}'), "damaged"],
    [link(JSON.stringify(misfiled)), "damaged"],
    [savedLink.replace("v1", "v2"), "newer playground"],
    [link(" ".repeat(9e6)), "too large"],
    [`#v1.${"A".repeat(1e6)}`, "too large"],
  ]) {
    await page.evaluate((hash) => location.assign(hash), fragment);
    await expect(app.messages).toContainText(message);
    await app.button("Dismiss").click();
  }
  await app.visit(savedLink.slice(0, -9));
  await expect(app.messages).toContainText("damaged");
  await expect(app.toolNames).toHaveText(["mine"]);
});
