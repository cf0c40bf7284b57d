// The page as a visitor sees it. Every test also fails on a console error or a foreign request.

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
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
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

  region(name) {
    return this.page.getByRole("region", { name, exact: true });
  }

  button(name) {
    return this.page.getByRole("button", { name });
  }

  cell(tool, target) {
    return this.button(`${tool} on ${target}:`);
  }

  choose(name) {
    return this.page.getByRole("radio", { name, exact: true }).check();
  }

  async openExample(title) {
    await this.button("Examples").click();
    await this.button(title).click();
  }

  /** Pastes over all that the editor holds. */
  async write(editor, content) {
    await editor.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
    await this.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await this.page.keyboard.press("ControlOrMeta+v");
  }

  open(files) {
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

  /** Waits until a part of a call's outcome is this JSON. */
  async expectJson(part, value) {
    const read = async () => JSON.parse(await this.region(part).locator("pre").textContent());
    await expect.poll(read).toEqual(value);
  }
}

export function tool(name, properties = {}, others = {}) {
  return { name, inputSchema: { type: "object", properties }, ...others };
}
