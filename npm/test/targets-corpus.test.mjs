import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { check, fit, targets } from "toolshape";
import { corpusIsMissing, readServers, SHARED } from "./targets/corpus.mjs";
import { brokenPromises, withCalls } from "./targets/promises.mjs";
import { FURTHER_RULES, faults, OPENCODE, RULES } from "./targets/rules.mjs";
import { follow, placesIn } from "./targets/walk.mjs";

const isError = ({ grade }) => grade === "error";
const assertNone = (list) => assert.deepEqual(list.slice(0, 10), [], `${list.length} faults`);
const dangles = ({ inputSchema }) =>
  placesIn(inputSchema).some(({ schema }) => schema.$ref && !follow(inputSchema, schema.$ref));

/** The rules by which `check` refuses real tools that the outside rules pass. */
const STRICTER = {
  // A closed root without `properties`. The SDKs pass it, but the guides' objects all have them.
  "openai-strict": ["closed-objects", "all-required", "root-properties"],
  "anthropic-strict": ["closed-objects"],
  // Vertex's guide only calls other keywords unsupported. The Gemini API refuses `$schema` and more.
  vertex: ["only-keywords"],
  // Arrays count as levels, nothing may stand beside `$ref`, and `dependentRequired` is a conditional.
  moonshot: ["max-levels", "bare-references", "without-keywords"],
  // `make decoders` shows which anchored patterns fail.
  "llama-cpp": ["patterns-without"],
};

/** The rules of the other six targets. Running them once installs what they import. */
function importJudge() {
  execFileSync(join(SHARED, "judge", "run"), ["rules"]);
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return import(pathToFileURL(join(cache, "toolshape-judge", "rules.mjs")));
}

describe("the tools of real servers", { skip: corpusIsMissing }, () => {
  let servers;
  let judge;
  before(async () => {
    judge = await importJudge();
    servers = readServers().map(({ file, tools }) => {
      const sound = tools.filter((tool) => !dangles(tool));
      return { file, tools: sound, sources: sound.map(withCalls) };
    });
  });

  /** Why `target` would refuse a tool, or with `mangles` also change it. */
  const breaches = (target, tool, { mangles = false } = {}) =>
    target in RULES
      ? faults([...RULES[target].refuses, ...(mangles ? RULES[target].mangles : [])], tool)
      : [
          ...judge.faults(target, { name: tool.name, schema: tool.inputSchema }),
          ...faults(FURTHER_RULES[target] ?? [], tool),
        ];

  test("nearly all have valid calls to try", (context) => {
    const sources = servers.flatMap((server) => server.sources);
    const untried = sources.filter(({ calls }) => calls.length === 0).map(({ tool }) => tool.name);
    context.diagnostic(`${sources.length} tools; no valid call was found for [${untried}]`);
    assert.ok(sources.length > 1000 && untried.length < sources.length / 200);
  });

  for (const { name: target } of targets()) {
    test(`${target}: fitted, they are legal, lossless and guarded`, (context) => {
      const [found, counts] = [[], {}];
      for (const { file, tools, sources } of servers) {
        const toolset = fit(tools, { target });
        assert.equal(toolset.tools.length, tools.length, file);
        const declarations = toolset.declarations();
        const inSchemas = toolset.findings.filter((it) => it.pointer.startsWith("/inputSchema"));
        const reported = new Set(inSchemas.map(({ tool }) => tool));
        for (const [index, tool] of toolset.tools.entries()) {
          const { name, inputSchema } = tools[index];
          const isExplained =
            reported.has(name) || isDeepStrictEqual(tool.inputSchema, inputSchema);
          const leftStrict = target === "anthropic-strict" && !declarations[index].strict;
          const binding = leftStrict ? "anthropic" : target;
          const broken = [
            ...(isExplained ? [] : ["changed without a finding"]),
            ...breaches(binding, tool, { mangles: true }),
            ...(target === "portable" ? faults(OPENCODE, tool) : []),
            ...check(tool, { target }).map((it) => `check: ${it.code} ${it.pointer}`),
            ...brokenPromises(toolset, target, sources[index], counts),
          ];
          found.push(...broken.map((fault) => `${file} ${tool.name}: ${fault}`));
        }
      }
      context.diagnostic(JSON.stringify(counts));
      assertNone(found);
      assert.ok(counts.roundTrips > 3000 && counts.refused > 1000 && counts.passed > 1000);
    });

    test(`${target}: as they are, check refuses those that the outside rules do`, (context) => {
      const [missed, onlyChecked, counts] = [[], new Set(), { both: 0, onlyCheck: 0 }];
      for (const { file, tools } of servers) {
        for (const tool of tools) {
          const errors = check(tool, { target }).filter(isError);
          const [fault] = breaches(target, tool);
          if (fault && errors.length === 0) missed.push(`${file} ${tool.name}: ${fault}`);
          if (errors.length > 0) counts[fault ? "both" : "onlyCheck"]++;
          for (const { code } of fault ? [] : errors) onlyChecked.add(code);
        }
      }
      context.diagnostic(JSON.stringify(counts));
      assertNone(missed);
      assert.deepEqual(onlyChecked, new Set(STRICTER[target]));
    });
  }
});
