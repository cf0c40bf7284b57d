import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect, test, tool } from "./playground.js";

const savedLink = readFileSync(new URL("fixtures/link-v1.txt", import.meta.url), "utf8").trim();
const link = (text) => `#v1.${deflateSync(text).toString("base64url")}`;

test("work survives a reload, and a replacement can be undone", async ({ app, page }) => {
  await app.write(app.source, tool("mine"));
  await app.cell("mine", "gemini").click();
  await app.choose("Protobuf");
  await page.reload();
  await expect(app.toolNames).toHaveText(["UpdateRoom", "GetRoom"]);
  await app.choose("JSON");
  await expect(app.cell("mine", "gemini")).toHaveAttribute("aria-pressed", "true");

  await app.openExample("Maps under strict mode");
  await expect(app.toolNames).toHaveText(["deploy"]);
  await app.button("Undo").click();
  await expect(app.toolNames).toHaveText(["mine"]);
});

test("a share link carries the source, the choice and the call", async ({ app, page }) => {
  await app.write(app.source, [tool("first"), tool("grüße", { n: { type: "integer" } })]);
  await app.cell("grüße", "gemini").click();
  await app.choose("Try a call");
  await app.write(app.arguments, { n: 12 });
  await app.button("Share").click();
  await expect(app.messages).toContainText("Link copied");
  const { hash } = new URL(await app.clipboard());

  await app.openExample("Nullable arguments");
  await expect(page).toHaveURL(app.site);
  await app.visit(hash);
  await expect(app.cell("grüße", "gemini")).toHaveAttribute("aria-pressed", "true");
  await app.expectJson("Restored arguments", { n: 12 });

  // Looking around in a link does not replace what was saved.
  await app.cell("first", "openai").click();
  await app.visit();
  await expect(app.toolNames).toHaveText(["edit_event"]);
});

test("a link from the first release opens", async ({ app }) => {
  await app.visit(savedLink);
  await expect(app.toolNames).toHaveText(["Open", "Pay"]);
  await expect(app.region("Backend request")).toContainText("08 fa 01");
  await expect(app.line).toHaveText(
    'fit(fromProtobuf({ files, encoding: "binary" }), { target: "gemini", nullable: "omit", applyDefaults: true, assertFormats: true, namePrefix: "shop_", repair: false })',
  );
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
