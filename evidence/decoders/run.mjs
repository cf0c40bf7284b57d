// `make decoders`: do real grammar engines take the fitted tools? docs/performance.md has the method.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { check, fit } from "toolshape";
import { CACHE, change, count, number, publish, run, table, wholeNumber } from "../command.mjs";
import { CORPUS, madeFrom, readTools, shuffled } from "../tools.mjs";
import { inOrder, validCalls } from "./calls.mjs";
import { HARD_CASES } from "./hard-cases.mjs";
import { DecoderProcess } from "./process.mjs";

const llamaCpp = (build) => ({
  name: `llama.cpp ${build}`,
  target: "llama-cpp",
  command: [join(CACHE, `llama-cpp-${build}`)],
  requiredFirst: true,
});

const ENGINES = fileURLToPath(new URL("engines.py", import.meta.url));
const python = (engine, version) => ({
  name: `${engine} ${version}`,
  target: "vllm",
  command: [join(CACHE, "python/bin/python"), ENGINES, engine],
});

const NEEDS_CONDA = llamaCpp("b9222");
const DECODERS = [
  NEEDS_CONDA,
  llamaCpp("f5e6915"),
  python("xgrammar", "0.2.9"),
  python("llguidance", "1.9.1"),
];

const command = new Command("make decoders DECODERS=")
  .option("--tools <path>", "a saved tools/list result, or a folder of them")
  .option("--sample <n>", "only this many of the tools", wholeNumber)
  .option("--seed <n>", "chooses the sample", wholeNumber, 1);

/** Resolves to how the decoder fails on a schema, or to nothing. */
async function failure(decoder, engine, schema, calls) {
  const written = calls.map((call) => inOrder(schema, call, decoder));
  const { refusal, accepted } = await engine.ask(schema, written);
  if (refusal !== undefined) return { kind: "refused", detail: refusal };
  const blocked = written.find((_, index) => !accepted[index]);
  return blocked && { kind: "blocks", detail: JSON.stringify(blocked) };
}

/** A source's schema and calls for a target, and whether `check` faults it as it is written. */
function fittedTo(target, { tool, calls }) {
  const toolset = fit(tool, { target });
  return {
    schema: toolset.tools[0].inputSchema,
    calls: calls.map((call) => toolset.express(tool.name, call).arguments),
    isFlagged: check(tool, { target }).length > 0,
  };
}

/** Each source with its failure as `written` and as `fitted`. */
async function trial(decoder, sources) {
  const [{ target }, engine, results] = [decoder, new DecoderProcess(decoder.command), []];
  for (const source of sources) {
    source.targets ??= {};
    source.targets[target] ??= fittedTo(target, source);
    const { schema, calls, isFlagged } = source.targets[target];
    const written = await failure(decoder, engine, source.tool.inputSchema, source.calls);
    const fitted = await failure(decoder, engine, schema, calls);
    results.push({ ...source, written, fitted, isFlagged });
  }
  engine.close();
  return results;
}

/** Where a decoder and its target's rules disagree. */
function disagreements({ name }, results) {
  return results.flatMap(({ id, written, fitted, isFlagged, failsOn }) => {
    const said = ({ kind, detail }) => `${kind}: ${detail.slice(0, 300)}`;
    const fault = failsOn?.includes(name)
      ? !fitted && "is listed as a limit, but passes"
      : (fitted && `fitted, ${said(fitted)}`) ||
        (written && !isFlagged && `passes check, but ${said(written)}`);
    return fault ? [`${name}: ${id}: ${fault}`] : [];
  });
}

const COLUMNS = ["Decoder", "Not compiled", "Valid call blocked", "Missed by `check`"];

function row({ decoder, results }) {
  const failing = (way, kind) => count(results, (it) => it[way]?.kind === kind);
  const failures = (kind) => change(failing("written", kind), failing("fitted", kind));
  const missed = count(results, ({ written, isFlagged }) => written && !isFlagged);
  return [decoder.name, failures("refused"), failures("blocks"), number(missed)];
}

function report(what, sources, trials) {
  const calls = sources.flatMap((source) => source.calls).length;
  return [
    `${number(sources.length)} ${what}, with ${number(calls)} valid calls, as written → fitted:`,
    table(COLUMNS, trials.map(row)),
  ].join("\n\n");
}

function chooseTools({ tools, sample, seed }) {
  if (!tools && !existsSync(CORPUS)) {
    console.error(`skipped the real tools: ${CORPUS} is missing`);
    return [];
  }
  const chosen = shuffled(readTools(tools ?? CORPUS), seed).slice(0, sample);
  return chosen.map((source) => ({ ...source, calls: madeFrom(source, validCalls) }));
}

await run(command, async (options) => {
  const decoders = DECODERS.filter((it) => it !== NEEDS_CONDA || existsSync(it.command[0]));
  const hasAll = decoders.length === DECODERS.length;
  if (!hasAll) console.error(`skipped ${NEEDS_CONDA.name}: it is installed with micromamba`);
  const tools = chooseTools(options);
  const servers = new Set(tools.map(({ server }) => server)).size;
  const suites = [
    [`tools from ${servers} ${servers === 1 ? "server" : "servers"}`, tools],
    ["hard cases", options.tools ? [] : HARD_CASES],
  ];
  const [reports, faults] = [[], []];
  for (const [what, sources] of suites.filter(([, { length }]) => length > 0)) {
    const trials = await Promise.all(
      decoders.map(async (decoder) => ({ decoder, results: await trial(decoder, sources) })),
    );
    reports.push(report(what, sources, trials));
    faults.push(...trials.flatMap(({ decoder, results }) => disagreements(decoder, results)));
  }
  console.log(reports.join("\n\n"));
  const isWhole = hasAll && tools.length > 0 && !options.tools && !options.sample;
  if (isWhole) publish("decoders", reports.join("\n\n"));
  if (faults.length > 0) {
    console.error(`\nThe decoders disagree with the rules:\n${faults.join("\n")}`);
    process.exitCode = 1;
  }
});
