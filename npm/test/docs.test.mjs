// Runs every example in the manual. One that needs more than the package is run by another suite.

import assert from "node:assert/strict";
import { test } from "node:test";
import { importExamples } from "./manual/javascript.mjs";
import { blocksOf, checkout, GUIDES, REFERENCE, read } from "./manual/pages.mjs";
import { assertShows, commandsOf, newProject, runCommand, serveStdio } from "./manual/shell.mjs";

const { version } = JSON.parse(read("package.json"));
const TARBALL = `npm install /path/to/toolshape/toolshape-${version}.tgz`;

/** The start of an example, the file that runs it in CI, and what shows that it does. */
const ELSEWHERE = [
  ["docs/clients.md js", "npm/test/clients/frameworks.test.mjs", /docs\/clients\.md/],
  ["docs/check.md yaml", "npm/test/check-files.test.mjs", /docs\/check\.md/],
  ["docs/plug-ins.md yaml", "host-tests/gateways/hosts.mjs", /docs\/plug-ins\.md/],
  ["docs/gateways.md rust", "host-tests/src/lib.rs", /docs\/gateways\.md/],
  ["wasmtime serve", "host-tests/gateways/hosts.mjs", /\^wasmtime serve/],
  ["pip install fastmcp wasmtime", "host-tests/python/requirements.txt", /fastmcp.*wasmtime/s],
  ["python examples/python/fit_fastmcp.py", "host-tests/python/test_host.py", /fit_fastmcp\.main/],
  [TARBALL, "npm/test/install/tarball.test.mjs", /"install"/],
  ["npm install git+file:", "npm/test/install/git.test.mjs", /git\+/],
  ["make pack", "npm/test/install/tarball.test.mjs", /"pack"/],
  ["make component", "Makefile", /^test-host: .*\bcomponent\b/m],
  ["make demo", "Makefile", /^ci-suites:\n.*\bdemo\b/m],
  ["make test", "Makefile", /^ci-suites:\n.*\$\(TESTS\)/m],
];

function isRunElsewhere(example) {
  const [, file, proof] = ELSEWHERE.find(([start]) => example.startsWith(start)) ?? [];
  if (file) assert.match(read(file), proof, `${file} no longer runs: ${example}`);
  return file !== undefined;
}

const RUNNERS = {
  async sh(context, project, { code, output }) {
    const commands = commandsOf(code).filter((it) => !isRunElsewhere(it));
    let printed = "";
    for (const command of commands) {
      assert.doesNotMatch(command, /^(make|npm|pip|cargo) /, "say which suite runs it");
      printed += await runCommand(context, project, command);
    }
    if (output && commands.length > 0) assertShows(output, printed);
  },
  async json(context, project, { code }) {
    const [server] = Object.values(JSON.parse(code).mcpServers);
    await serveStdio(context, project, server);
  },
};

process.chdir(checkout);

for (const page of [...GUIDES, ...REFERENCE]) {
  const blocks = blocksOf(page).filter(({ language }) => !isRunElsewhere(`${page} ${language}`));
  if (blocks.length === 0) continue;
  test(`the examples in ${page} hold`, async (context) => {
    if (blocks.some(({ language }) => language === "js")) await importExamples(page);
    const project = newProject(context);
    for (const block of blocks.filter(({ language }) => language !== "js")) {
      assert.ok(block.language in RUNNERS, `nothing runs this example:\n${block.code}`);
      await RUNNERS[block.language](context, project, block);
    }
  });
}
