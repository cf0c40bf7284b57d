import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Command } from "commander";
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

test("a breaking change to a command loses a promise, and an addition loses none", () => {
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
