import assert from "node:assert/strict";
import { test } from "node:test";
import { PAGES, versions } from "../../scripts/docs.mjs";

for (const page of PAGES) {
  test(`${page} is current; \`make docs\` refreshes it`, () => {
    const { written, fresh } = versions(page);
    assert.match(written, /<!-- make docs: /);
    assert.deepEqual(written.split("\n"), fresh.split("\n"));
  });
}
