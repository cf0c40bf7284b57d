import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Command } from "commander";
import { declaredPromises } from "./compatibility/declarations.mjs";
import { baselineFile, commandPromises, PROMISES } from "./compatibility/promises.mjs";

const missing = (promises, from) => promises.filter((line) => !from.includes(line));

for (const [name, read] of Object.entries(PROMISES)) {
  test(`every promise in baseline/${name}.txt is kept`, async (context) => {
    const recorded = readFileSync(baselineFile(name), "utf8").trim().split(/\r?\n/);
    const current = await read();
    const [broken, added] = [missing(recorded, current), missing(current, recorded)];
    const advice = "If no user's code can break, record the change with `make baseline`.";
    const diff = [...broken.map((line) => `- ${line}`), ...added.map((line) => `+ ${line}`)];
    assert.equal(broken.length, 0, [...diff, advice].join("\n"));
    if (added.length > 0) context.diagnostic(`${added.length} promises are not recorded yet`);
  });
}

test("a breaking change to declarations loses a promise, and an addition loses none", (context) => {
  const folder = mkdtempSync(join(tmpdir(), "toolshape-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const original = `
    interface Options { mode?: Mode; }
    type Mode = "a" | "b";
    interface Answer { text: string; }
    declare class Fault {}
    export declare function ask(options: Options): Answer;
    export { Fault };`;
  const promises = (source) => {
    writeFileSync(join(folder, "index.d.ts"), source);
    return declaredPromises({ library: join(folder, "index.d.ts") });
  };
  const before = promises(original);
  for (const [from, to, breaks] of [
    ["function ask", "function tell", true],
    ["export { Fault }", "export type { Fault }", true],
    ["Options)", "Options, more: string)", true],
    ["mode?: Mode;", "mode: Mode;", true],
    ["mode?: Mode;", "mode?: Mode; more: string;", true],
    ['"a" | "b"', '"a"', true],
    ["text: string", "text?: string", true],
    ["mode?: Mode;", "/** Why. */ mode?: Mode; more?: string;", false],
    ['"a" | "b"', '"c" | "b" | "a"', false],
    ["text: string;", "text: string; more: string;", false],
  ]) {
    assert.equal(missing(before, promises(original.replace(from, to))).length > 0, breaks, to);
  }
});

test("so does a breaking change to a command", () => {
  const command = () => new Command("run").argument("<file>");
  const before = commandPromises(command().option("-t, --target <name>"));
  for (const [changed, breaks] of [
    [command().option("--target <name>"), true],
    [command().option("-t, --target"), true],
    [command().requiredOption("-t, --target <name>"), true],
    [command().option("-t, --target <name>").argument("<more>"), true],
    [command().option("-t, --target <other>").option("--more").argument("[more]"), false],
  ]) {
    assert.equal(missing(before, commandPromises(changed)).length > 0, breaks);
  }
});
