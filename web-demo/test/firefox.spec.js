// What a newcomer does, in an ordinary Firefox. Playwright drives only a build of its own, so
// Puppeteer drives this one, through WebDriver BiDi.

import { writeFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { serveSite } from "./site.js";

let browser;
let site;

test.beforeAll(async () => {
  site = await serveSite();
  browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    timeout: 0,
  });
});

test.afterAll(() => Promise.all([browser?.close(), site.close()]));

test("in Firefox, a refused declaration is explained, fitted, tried, kept and shared", async () => {
  test.slow();
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  const texts = (selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
  const shows = (selector, expected) =>
    expect
      .poll(async () => (await texts(selector)).join(" ").replace(/\s+/g, " "), {
        timeout: 120_000,
      })
      .toContain(expected);
  const click = (tag, text) => page.click(`::-p-xpath(//${tag}[normalize-space()="${text}"])`);
  const restored = '[aria-label="Restored arguments"]';

  await page.setViewport({ width: 1440, height: 900 });
  await page.goto(site.url);
  await shows("tbody th", "update_ticket");

  const labels = { type: "object", additionalProperties: { type: "string" } };
  const parameters = { type: "object", properties: { labels }, required: ["labels"] };
  const file = test.info().outputPath("request.json");
  writeFileSync(file, JSON.stringify({ tools: [{ type: "function", name: "tag", parameters }] }));
  await (await page.$("input[type=file]")).uploadFile(file);
  await shows(".summary", "openai-strict refuses 1 of 1 tool");
  await shows('[aria-label="Fitted"]', "written as a list of {key, value}");
  await shows(".usage .line", 'fitFetch({ target: "openai-strict" })');

  await click("label", "Try a call");
  await shows(restored, "labels");
  await page.$eval('[aria-label="Arguments"]', (editor) => {
    editor.focus();
    getSelection().selectAllChildren(editor);
  });
  await page.keyboard.type('{"labels": [{"key": "team", "value": "web"}]}');
  await shows(restored, '{ "labels": { "team": "web" } }');
  await click("button", "Share");
  await shows(".toast", "Nothing was uploaded");
  const link = await page.evaluate(() => location.href);
  await click("label", "Export");
  await shows('[aria-label="Exported JSON"]', '"key"');

  await click("label", "GraphQL");
  await shows("tbody th", "FindBooks LendBook");
  await page.reload();
  await shows(".workspace-list strong", "A recursive filter request.json An issue tracker");

  await page.goto(`${site.url}logo.svg`);
  await page.evaluate(() => localStorage.clear());
  await page.goto(link);
  await shows(restored, '{ "labels": { "team": "web" } }');
  expect(errors).toEqual([]);
});
