// Structured outputs, results, token costs and OpenAPI.

import { readFileSync } from "node:fs";
import { fit, fitOutput } from "toolshape";
import { toolTokens } from "toolshape/tokens";
import { expect, test } from "./playground.js";

const example = (name) => readFileSync(new URL(`../src/examples/${name}`, import.meta.url), "utf8");

test("a bare schema with any root is a structured output", async ({ app }) => {
  const schema = { type: "array", items: { type: "integer" } };
  await app.write(app.source, schema);
  await expect(app.region("Fitted")).toContainText("as the property value");
  await expect(app.line).toHaveText('fitOutput(schema, { target: "openai-strict" })');
  await app.choose("Try an answer");
  await app.write(
    app.page.getByRole("textbox", { name: "Answer" }),
    '{"value": ["7", 1234567890123456789]}',
  );
  await expect(app.region("Restored value").locator("pre")).toHaveText(
    "[ 7, 1234567890123456789 ]",
  );
  await app.choose("Export");
  await app.choose("Output schema");
  await app.button("Copy the JSON").click();
  await app.expectCopiedJson(fitOutput(schema, { target: "openai-strict" }).schema);
});

test("a server's result and a backend's reply are shown as the client gets them", async ({
  app,
  page,
}) => {
  await app.openExample("A result that is mended");
  const [reply, sent] = [
    page.getByRole("textbox", { name: "Reply" }),
    { structuredContent: [{ berths: "many" }] },
  ];
  await app.write(reply, sent);
  await app.expectJson(
    "Tool result",
    fit(example("ports.json"), { target: "mcp" }).result("list_ports", sent),
  );
  await app.write(reply, "{");
  await expect(app.region("Outcome")).toContainText("Unreadable");

  await app.choose("GraphQL");
  await app.cell("LendBook", "gemini").click();
  await app.choose("Result");
  await expect(app.region("Tool result")).toContainText("The book is on loan.");
});

test("tokens are the package's count, and each part is fetched only when used", async ({
  app,
  page,
}) => {
  const fetched = new Set();
  page.context().on("request", (request) => {
    const [, part] = /\/(tokens|generators|openapi)[-_][^/]*$/.exec(request.url()) ?? [];
    if (part) fetched.add(part);
  });
  await app.visit();
  expect([...fetched]).toEqual([]);

  await app.button("Tokens").click();
  const tracker = JSON.parse(example("tracker.json")).tools;
  for (const target of ["openai-strict", "gemini"]) {
    await app.cell("add_comment", target).click();
    const fitted = fit(tracker, { target }).tools;
    await expect(page.locator(".cost")).toHaveText(
      tracker.map((it, index) => `${toolTokens(it)} → ${toolTokens(fitted[index])}`),
    );
  }
  expect([...fetched]).toEqual(["tokens"]);
  await app.choose("Protobuf");
  await app.region("Backend request").waitFor();
  expect([...fetched]).toEqual(["tokens", "generators"]);
});

test("OpenAPI: makes a request, reads a response, and follows a reference into another file", async ({
  app,
  page,
}) => {
  await app.write(app.source, example("parcels.yaml"));
  await app.button("Open it as OpenAPI").click();
  await expect(app.toolNames).toHaveText(["listParcels", "updateParcel"]);
  await app.choose("Try a call");
  await expect(app.region("Backend request")).toContainText(
    "GET /parcels?status=packed&status=in%20transit&limit=20",
  );
  await app.choose("Result");
  await app.write(page.getByRole("textbox", { name: "Reply" }), {
    status: 404,
    body: { title: "Gone" },
  });
  await expect(app.region("Tool result")).toContainText('"isError": true');

  await app.write(
    app.source,
    example("parcels.yaml").replace("{ type: string }", '{ $ref: "id.yaml" }'),
  );
  await app.problems.getByRole("button", { name: "press Open" }).click();
  await expect(app.source.locator(".cm-spotlight")).toBeVisible();
  await app.open({ "id.yaml": "enum: [1234567890123456789]" });
  await expect(app.fileNames).toHaveText(["openapi.yaml", "id.yaml"]);
  await expect(app.problems).toBeEmpty();
  await app.choose("Export");
  await app.button("Copy the JSON").click();
  await expect.poll(() => app.clipboard()).toContain("1234567890123456789");
});
