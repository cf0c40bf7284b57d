// The page as a visitor sees it. Every test also fails on a console error or a foreign request.

import { inflateSync } from "node:zlib";
import { test as base, expect } from "@playwright/test";
import { serveSite } from "./site.js";

export { expect };

export const test = base.extend({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads the pattern.
    async ({}, use) => {
      const { url, close } = await serveSite();
      await use(url);
      await close();
    },
    { scope: "worker" },
  ],

  app: async ({ page, site }, use) => {
    const faults = [];
    page.context().on("console", (it) => it.type() === "error" && faults.push(it.text()));
    page.context().on("weberror", (it) => faults.push(it.error().message));
    page.context().on("request", (request) => {
      if (!request.url().startsWith(site)) faults.push(`requested ${request.url()}`);
    });
    const app = new Playground(page, site);
    await app.visit();
    await use(app);
    expect(faults).toEqual([]);
  },
});

class Playground {
  constructor(page, site) {
    this.page = page;
    this.site = site;
    this.source = page.getByRole("textbox", { name: /^Source: / });
    this.arguments = page.getByRole("textbox", { name: "Arguments" });
    this.toolNames = page.getByRole("rowheader");
    this.workspaceNames = page.locator(".workspace-list strong");
    this.fileNames = page.getByRole("radiogroup", { name: "File" }).locator("label");
    this.problems = page.getByRole("status", { name: "Problems in the source" });
    this.messages = page.getByRole("status", { name: "Messages" });
    this.stale = page.getByText("Stale.");
    this.line = page.locator(".usage .line");
  }

  /** Loads the page anew, whatever is on show. */
  async visit(fragment = "") {
    await this.page.goto("about:blank");
    await this.page.goto(this.site + fragment);
    await this.region("Fitted").or(this.region("Outcome")).waitFor();
  }

  async newTab() {
    const tab = new Playground(await this.page.context().newPage(), this.site);
    await tab.visit();
    return tab;
  }

  /** Waits until there is a result, or word that there is none. */
  settled() {
    return this.page
      .locator(".detail[aria-busy=false], .placeholder:not(:has(.progress))")
      .waitFor();
  }

  /** Keeps the page's questions from the worker until the returned function is called. */
  async holdWorker() {
    const release = await this.page.evaluateHandle(() => {
      const [send, held] = [Worker.prototype.postMessage, []];
      Worker.prototype.postMessage = function (...message) {
        held.push(() => send.apply(this, message));
      };
      return () => {
        Worker.prototype.postMessage = send;
        for (const resume of held) resume();
      };
    });
    return () => release.evaluate((run) => run());
  }

  region(name) {
    return this.page.getByRole("region", { name, exact: true });
  }

  button(name) {
    return this.page.getByRole("button", { name });
  }

  confirm(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  cell(tool, target) {
    return this.button(`${tool} on ${target}:`);
  }

  choose(name) {
    return this.page.getByRole("radio", { name, exact: true }).check();
  }

  async openExample(title) {
    await this.button("Examples").click();
    await this.page.locator(".menu").getByRole("button", { name: title }).click();
  }

  async showWorkspace(name) {
    await this.button("Workspace:").click();
    await this.page.locator(".workspace-list").getByText(name, { exact: true }).click();
  }

  async setOption(label, text) {
    await this.button("Options").click();
    await this.page.getByLabel(label).fill(text);
    await this.page.keyboard.press("Escape");
  }

  /** Pastes over all that the editor holds. */
  async write(editor, content) {
    await editor.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
    await this.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await this.page.keyboard.press("ControlOrMeta+v");
  }

  async open(files) {
    await this.button("Dismiss").evaluateAll((buttons) => buttons[0]?.click());
    await this.offer(files);
    await expect(this.messages).toContainText(/Added|Opened/);
  }

  /** Chooses files that the page may refuse. */
  offer(files) {
    const chosen = Object.entries(files).map(([name, content]) => ({
      name,
      mimeType: "text/plain",
      buffer: Buffer.from(content),
    }));
    return this.page.locator("input[type=file]").setInputFiles(chosen);
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Copying ends some time after the click. */
  expectCopiedJson(value) {
    return expect(async () => expect(JSON.parse(await this.clipboard())).toEqual(value)).toPass();
  }

  /** Presses Share, and gives what the link holds. */
  async shared() {
    await this.button("Share").click();
    await expect(this.page).toHaveURL(/#v1\./);
    const packed = Buffer.from(new URL(this.page.url()).hash.slice(4), "base64url");
    return JSON.parse(inflateSync(packed));
  }

  /** Waits until a part of a call's outcome is this JSON. */
  async expectJson(part, value) {
    const read = async () => JSON.parse(await this.region(part).locator("pre").textContent());
    await expect.poll(read).toEqual(value);
  }
}

export function tool(name, properties = {}, others = {}) {
  return { name, inputSchema: { type: "object", properties }, ...others };
}
