// A seeded random walk over the page's actions, in two tabs. WALK_SEEDS=1,2,3 takes other walks.

import { expect, test, tool } from "./playground.js";
import { marksIn, picker } from "./random.js";

const SEEDS = (process.env.WALK_SEEDS ?? "1").split(",").map(Number);
const ROUNDS = 3;

/** The workspaces in the storage, once the tab has done what it does on losing the focus. */
function saved({ page }) {
  return page.evaluate(() => {
    dispatchEvent(new Event("blur"));
    const keys = Object.keys(localStorage).filter((key) => key.startsWith("toolshape.workspace."));
    return keys.sort().map((key) => JSON.parse(localStorage.getItem(key)));
  });
}

/** Each gets the walk, and returns the mark if it entered it. */
const ACTIONS = {
  async type({ app, mark }) {
    const isJson = (await app.source.textContent()).startsWith("{");
    await app.source.press("ControlOrMeta+Home");
    if (isJson) await app.source.press("ArrowRight");
    const isProto = (await app.source.getAttribute("aria-label")).endsWith(".proto");
    await app.page.keyboard.insertText(
      isJson ? `"${mark}": "string",` : `${isProto ? "//" : "#"} ${mark}\n`,
    );
    return mark;
  },
  async typeCall({ app, mark }) {
    await app.settled();
    if (await app.region("The chosen tool").isHidden()) return undefined;
    await app.choose("Try a call");
    await app.arguments.press("ControlOrMeta+End");
    await app.page.keyboard.insertText(mark);
    return mark;
  },
  async openJson({ app, mark }) {
    await app.open({ "tools.json": JSON.stringify(tool(mark)) });
    return mark;
  },
  async openPart({ app, mark, pick }) {
    const parts = [
      { "types.proto": `// ${mark}\nsyntax = "proto3";` },
      { "schema.graphql": `# ${mark}\ntype T${mark} { id: ID }` },
      { "mappings.json": `{"${mark}": "string"}` },
    ];
    await app.open(pick(parts));
    return mark;
  },
  example: ({ app, pick }) =>
    app.openExample(pick(["An issue tracker", "Nullable", "A recursive filter", "A FieldMask"])),
  kind: ({ app, pick }) => app.choose(pick(["JSON", "OpenAPI", "GraphQL", "Protobuf"])),
  async file({ app, pick }) {
    await app.choose(pick(await app.fileNames.allTextContents()));
  },
  async workspace({ app, pick }) {
    await app.showWorkspace(pick(await app.workspaceNames.allTextContents()));
  },
  async share(walk) {
    await walk.app.button("Share").click();
    await expect(walk.app.page).toHaveURL(/#v1\./);
    walk.link = new URL(walk.app.page.url()).hash;
  },
  async followLink({ app, link }) {
    await app.page.goto("about:blank");
    await app.page.goto(app.site + link);
    await app.source.waitFor();
  },
  async reload({ app }) {
    await app.page.reload();
    await app.source.waitFor();
  },
  async otherTab(walk) {
    const work = await saved(walk.app);
    [walk.app, walk.other] = [walk.other, walk.app];
    await expect.poll(() => saved(walk.app)).toEqual(work);
  },
  async remove({ app, owed, pick }) {
    const bin = app.button(/^Remove .+/);
    if (await bin.isVisible()) {
      for (const mark of marksIn(await app.source.textContent())) owed.delete(mark);
      await bin.click();
      await app.confirm("Remove").click();
      return;
    }
    const { name, work } = pick(await saved(app));
    for (const mark of marksIn(work)) owed.delete(mark);
    await app.button("Workspace:").click();
    await app.confirm(`Delete ${name}`).click();
    await app.confirm("Delete").click();
  },
  async undo({ app }) {
    // Another message may replace it at any moment, so the page itself looks and clicks.
    await app.button("Undo").evaluateAll((buttons) => buttons[0]?.click());
  },
};

for (const seed of SEEDS) {
  test(`walk ${seed} loses no text that was not deleted`, async ({ app }) => {
    test.slow();
    const pick = picker(seed);
    const walk = { app, other: await app.newTab(), pick, owed: new Set(), link: "" };
    let step = 0;
    for (let round = 0; round < ROUNDS; round++) {
      const deck = [...Object.keys(ACTIONS), "type", "type", "openPart", "otherTab"];
      while (deck.length > 0) {
        const [action] = deck.splice(deck.indexOf(pick(deck)), 1);
        walk.mark = `mark${++step}x`;
        const entered = await test.step(action, () => ACTIONS[action](walk));
        if (entered) walk.owed.add(entered);
      }
    }

    await ACTIONS.otherTab(walk);
    await ACTIONS.reload(walk);
    const last = walk.app;
    const found = marksIn((await saved(last)).map(({ work }) => work.calls));
    for (const name of await last.workspaceNames.allTextContents()) {
      await last.showWorkspace(name);
      for (const file of await last.fileNames.allTextContents()) {
        await last.choose(file);
        found.push(...marksIn(await last.source.textContent()));
      }
    }
    expect(walk.owed.size).toBeGreaterThan(8);
    expect([...walk.owed].filter((mark) => !found.includes(mark))).toEqual([]);
  });
}
