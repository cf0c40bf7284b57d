import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertCommandsWork } from "./command.mjs";
import {
  assertInstalledAlone,
  CARGO_TARGET_DIR,
  checkout,
  EXERCISED,
  newProject,
  run,
} from "./project.mjs";

test("the last commit installs from a git URL, which builds it", async () => {
  const project = newProject();
  const commit = (await run(checkout, "git", ["rev-parse", "HEAD"])).trim();
  const url = `git+${pathToFileURL(checkout)}#${commit}`;
  await run(project, "npm", ["install", url, "--no-audit"], { CARGO_TARGET_DIR });

  assertInstalledAlone(project);
  assert.deepEqual(JSON.parse(await run(project, process.execPath, ["node.js"])), EXERCISED);
  await assertCommandsWork(project);
});
