// `make eval`: does a model make more right calls through `fitFetch`? docs/performance.md has the method.

import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { isObject } from "../../npm/test/targets/walk.mjs";
import { CACHE, number, publish, run, UsageError, wholeNumber } from "../command.mjs";
import { CORPUS, madeFrom, readTools, shuffled } from "../tools.mjs";
import { asWritten, throughToolshape } from "./attempt.mjs";
import { inParallel, LOCAL_MODEL, local, remote } from "./endpoint.mjs";
import { scoreTable } from "./score.mjs";
import { tasksFor, verdictOn } from "./tasks.mjs";
import { compareWordings } from "./wording.mjs";

const GROUPS = {
  error: "`check` finds an error",
  warning: "`check` warns",
  nothing: "`check` finds nothing",
};

/** With no other options than these, a run is the manual's, and rewrites its table. */
const AS_PUBLISHED = ["threads", "parallel"];

function jsonObject(text) {
  try {
    if (isObject(JSON.parse(text))) return JSON.parse(text);
  } catch {}
  throw new InvalidArgumentError("Give a JSON object.");
}

function httpUrl(text) {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("Give a URL such as http://localhost:8080/v1.");
}

const ABOUT = `Each task is one request with one tool, \`tool_choice: "required"\` and temperature 0, sent as \
written and through fitFetch. Either way, an invalid call gets one more try. Replies are kept in \
${join(CACHE, "replies")}, so a run that was stopped goes on.

Without --url it serves a small model with llama.cpp. That needs micromamba, x86-64, a download of \
3.4 GB and 9 GB of memory. Batches can round differently, so a close choice may change between runs.`;

const command = new Command("make eval EVAL=")
  .description(ABOUT)
  .option("--url <base>", "a Chat Completions server; its key goes in EVAL_API_KEY", httpUrl)
  .option("--model <name>", "the model that it serves")
  .option("--target <name>", "the target to fit to", "llama-cpp")
  .option("--tools <path>", "a saved tools/list result, or a folder of them", CORPUS)
  .option("--per-group <n>", "tools from each group, with three tasks each", wholeNumber, 12)
  .option("--max-size <n>", "most characters in a tool's description and schema", wholeNumber, 1000)
  .option("--max-tokens <n>", "most tokens in a reply", wholeNumber, 128)
  .option("--body <json>", "more settings for each request; null removes one", jsonObject)
  .option("--seed <n>", "chooses the tools and the tasks", wholeNumber, 1)
  .option("--wording", "compare wordings of refusals and hints instead")
  .option("--parallel <n>", "requests at a time", wholeNumber, 24)
  .option("--threads <n>", "threads of the local server", wholeNumber, availableParallelism());

/** The tools of each group, as lists of their tasks. */
function chooseTasks(sources, { target, perGroup, maxSize, seed }) {
  const groups = Object.keys(GROUPS).map((verdict) => ({ verdict, population: 0, tools: [] }));
  for (const source of shuffled(sources, seed)) {
    const { description, inputSchema } = source.tool;
    const verdict = verdictOn(source.tool, target);
    const group = groups.find((it) => it.verdict === verdict);
    group.population++;
    if (group.tools.length === perGroup) continue;
    if (JSON.stringify([description, inputSchema]).length > maxSize) continue;
    const tasks = madeFrom(source, (it) => tasksFor(it, seed));
    if (tasks.length > 0) group.tools.push(tasks);
  }
  return groups.filter(({ tools }) => tools.length > 0);
}

async function compareWays(fetch, options) {
  const groups = chooseTasks(readTools(options.tools), options);
  if (groups.length === 0) {
    throw new UsageError("No tool is within --max-size and has three calls of one to five values.");
  }
  const tools = groups.flatMap((group) => group.tools);
  const ways = Object.entries({ written: asWritten, fitted: throughToolshape });
  // A tool's tasks go one after another, so that a server can reuse the start of their prompt.
  const jobs = ways.flatMap(([way, attempt]) => tools.map((tasks) => ({ way, attempt, tasks })));
  await inParallel(jobs, options.parallel, async ({ way, attempt, tasks }) => {
    for (const task of tasks) task[way] = await attempt(task, fetch, options);
  });

  const details = join(CACHE, "last-eval.json");
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(details, JSON.stringify(tools.flat(), null, 2));
  console.error(`Each task and its calls are in ${details}`);
  const row = ({ verdict, population, tools }) => [
    `${GROUPS[verdict]} (${tools.length} of ${number(population)})`,
    tools.flat(),
  ];
  return [
    `\`${options.model}\`, target \`${options.target}\`, seed ${options.seed}, as written → through \`fitFetch\`:`,
    scoreTable({ ...Object.fromEntries(groups.map(row)), All: tools.flat() }),
  ].join("\n\n");
}

await run(command, async (options) => {
  if (!options.url !== !options.model) throw new UsageError("Give --url and --model together.");
  const fetch = options.url ? remote(options.url) : local(options);
  const compare = options.wording ? compareWordings : compareWays;
  const report = await compare(fetch, { model: LOCAL_MODEL, ...options });
  console.log(report);
  const isGiven = (name) => command.getOptionValueSource(name) === "cli";
  if (Object.keys(options).every((name) => !isGiven(name) || AS_PUBLISHED.includes(name))) {
    publish("eval", report);
  }
});
