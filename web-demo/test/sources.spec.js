import { existsSync, readFileSync } from "node:fs";
import { expect, test, tool } from "./playground.js";

test("JSON: takes every kind of document, and keeps the last good result", async ({
  app,
  page,
}) => {
  for (const [name, wrap] of Object.entries({
    one: (it) => it,
    list: (it) => [it],
    result: (it) => ({ tools: [it] }),
    claude: ({ name, inputSchema }) => [{ name, input_schema: inputSchema }],
    gemini: ({ name }) => ({ tools: [{ functionDeclarations: [{ name }] }] }),
    reply: (it) => ({ jsonrpc: "2.0", id: 1, result: { tools: [it] } }),
  })) {
    await app.write(app.source, wrap(tool(name)));
    await expect(app.toolNames).toHaveText([name]);
  }

  await app.write(app.source, '{\n  "name": "🙂", oops\n}');
  await expect(app.stale).toBeVisible();
  await expect(app.problems).toContainText("tools.json, line 2");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("oops");
  await app.cell("reply", "gemini").click();
  await expect(page.getByLabel("Target", { exact: true })).toHaveValue("gemini");

  await app.write(
    app.source,
    `{"name": "deep", "inputSchema": ${'{"not":'.repeat(600)}{}${"}".repeat(601)}`,
  );
  await expect(app.problems).toContainText(/levels deep.* in the command or the library/);

  await app.write(app.source, [tool("mended"), { name: "bare" }, 7]);
  await expect(app.problems).toContainText("entry 3");
  await expect(app.toolNames).toHaveText(["mended"]);
  await expect(app.stale).toBeHidden();
  await expect(app.problems).toContainText("bare");

  await app.write(app.source, { servers: { a: [tool("same")], b: [tool("same")] } });
  await app.cell("b/same", "mcp").click();
  await expect(app.region("Fitted")).toContainText("b_same");
  await expect(app.region("Fitted")).not.toContainText("a_same");
});

test("GraphQL: makes a request, maps scalars, and marks a half-typed operation", async ({
  app,
  page,
}) => {
  await app.choose("GraphQL");
  await expect(app.toolNames).toHaveText(["FindBooks", "LendBook"]);
  await app.choose("Try a call");
  await expect(app.region("Backend request")).toContainText("query FindBooks");
  await app.expectJson("Restored arguments", {
    where: { or: [{ genre: "HISTORY" }, { title: "Dune" }] },
    first: 5,
  });

  await app.choose("scalars.json");
  await app.write(app.source, { Date: "integer" });
  await app.cell("LendBook", "mcp").click();
  await expect(app.arguments).toContainText('"until": 0');

  await app.choose("operations.graphql");
  await app.write(
    app.source,
    "query A { books(first: 1) { id } }\nquery B { books(first: 1) { titl } }",
  );
  await expect(app.stale).toBeVisible();
  await expect(page.locator(".cm-lintRange-error")).toHaveText("titl");
  await expect(app.toolNames).toHaveText(["FindBooks", "LendBook"]);
  await app.button("Show the usable tools").click();
  await expect(app.toolNames).toHaveText(["A"]);
});

test("protobuf: converts a mask, encodes, and marks a syntax error", async ({ app, page }) => {
  await app.openExample("A FieldMask update");
  await expect(app.region("Backend request")).toContainText("POST /hotel.v1.Rooms/UpdateRoom");
  await expect(app.region("Backend request")).toContainText('[ "nightly_cents", "amenities" ]');

  await app.cell("GetRoom", "mcp").click();
  await expect(app.arguments).toHaveText('{"name": "rooms/12"}');
  await app.write(app.arguments, { name: "a" });
  await app.button("Options").click();
  await page.getByLabel("Backend's encoding").selectOption("binary");
  await expect(app.region("Backend request")).toContainText("0a 01 61");
  await page.keyboard.press("Escape");

  // An edited source gets a made-up call, whose mask must be valid too.
  await app.source.press("Enter");
  await app.cell("UpdateRoom", "mcp").click();
  await expect(app.arguments).toContainText('"updateMask": "*"');

  await app.write(app.source, 'syntax = "proto3";\nmesage Room {}');
  await expect(page.locator(".cm-lintRange-error")).toHaveText("mesage");
  await expect(app.stale).toBeVisible();
});

test("files: are opened as people save them, in one go or one by one", async ({ app, page }) => {
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  await app.open({ "TOOLS.JSON": saved(JSON.stringify([tool("windows")], null, 2)) });
  await expect(app.toolNames).toHaveText(["windows"]);

  await app.open({ "api.GQL": saved("type Query {\n  ping: Int\n}") });
  await expect(app.problems).toContainText("open an operation");
  await app.open({ "ping.graphql": saved("query Ping {\n  ping\n}") });
  await expect(app.toolNames).toHaveText(["Ping"]);

  const service =
    'syntax = "proto3";\nimport "shop/money.proto";\nservice Till { rpc Pay(Money) returns (Money); }';
  await app.open({ "till.proto": saved(service) });
  await expect(app.problems).toContainText("shop/money.proto");
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(
      new File(['syntax = "proto3"; message Money { int32 cents = 1; }'], "money.proto"),
    );
    return transfer;
  });
  await app.source.dispatchEvent("drop", { dataTransfer });
  await expect(app.toolNames).toHaveText(["Pay"]);

  for (const [files, message] of [
    [{ "wide.json": Buffer.from("\uFEFF[]", "utf16le") }, "Save it as UTF-8"],
    [{ "tools.toml": "[]" }, "tools.toml is not"],
    [{ "a.json": "[]", "b.proto": "" }, "one kind of source"],
  ]) {
    await app.offer(files);
    await expect(app.messages).toContainText(message);
  }
  await expect(app.toolNames).toHaveText(["Pay"]);
});

test("markup in names, descriptions and file names stays text", async ({ app, page }) => {
  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  const properties = { [markup]: { type: "integer", description: markup } };
  await app.open({
    [`${markup.replaceAll("/", "")}.json`]: JSON.stringify(
      tool(markup, properties, { description: markup }),
    ),
  });
  await expect(app.toolNames).toHaveText([markup]);
  await expect(app.button("Workspace:")).toContainText("<img src=x");
  await expect(app.region("As it is")).toContainText(markup);
  const injected = page.locator("img[src=x], b");
  await expect(injected).toHaveCount(0);

  await app.choose("Try a call");
  await app.expectJson("Restored arguments", { [markup]: 0 });
  await expect(injected).toHaveCount(0);
  await app.choose("Export");
  await expect(page.getByRole("textbox", { name: "Exported JSON" })).toContainText(markup);
  await expect(injected).toHaveCount(0);
});

test("the corpus's largest server can be filtered and edited", async ({ app, page }) => {
  const path = new URL("../../../shared/corpus/tools/coingecko.json", import.meta.url);
  test.skip(!existsSync(path), "the corpus is absent");
  const text = readFileSync(path, "utf8");
  const names = JSON.parse(text).tools.map(({ name }) => name);
  await app.open({ "coingecko.json": text });
  await expect(app.toolNames).toHaveText(names);

  await page.getByLabel("Filter the tools").fill(names.at(-1));
  await expect(app.toolNames).toHaveText(names.filter((name) => name.includes(names.at(-1))));
  await app.source.press("x");
  await expect(app.stale).toBeVisible();
  await app.source.press("Backspace");
  await expect(app.stale).toBeHidden();
});
