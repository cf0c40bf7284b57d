// Each entry's TypeScript declarations, as API Extractor reports them, against the recorded report.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { checkout, emptyFolder } from "./project.mjs";

const manifest = join(checkout, "package.json");
const entries = Object.entries(JSON.parse(readFileSync(manifest, "utf8")).exports)
  .filter(([, { types }]) => types)
  .map(([path, { types }]) => [path === "." ? "toolshape" : basename(path), join(checkout, types)]);
const scratch = emptyFolder();

const compilerOptions = {
  module: "nodenext",
  target: "es2022",
  types: [],
  strict: true,
  skipLibCheck: true,
};

for (const [name, declarations] of entries) {
  test(`the declarations of ${name} are the recorded ones`, () => {
    const config = ExtractorConfig.prepare({
      packageJsonFullPath: manifest,
      configObject: {
        projectFolder: checkout,
        mainEntryPointFilePath: declarations,
        newlineKind: "lf",
        compiler: { overrideTsconfig: { compilerOptions, files: [declarations] } },
        apiReport: {
          enabled: true,
          includeForgottenExports: true,
          reportFileName: name,
          reportFolder: join(checkout, "npm/test/compatibility/baseline"),
          reportTempFolder: scratch,
        },
      },
    });
    const { succeeded } = Extractor.invoke(config, {
      localBuild: Boolean(process.env.UPDATE_BASELINE),
      printApiReportDiff: true,
    });
    assert.ok(succeeded, "If no user's code can break, record the change with `make baseline`.");
  });
}
