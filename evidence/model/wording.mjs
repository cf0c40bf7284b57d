// Compares wordings of refusals and of hints, on tools that are not among the evaluation's.

import { isDeepStrictEqual } from "node:util";
import { fit } from "toolshape";
import { validator } from "../../npm/test/targets/promises.mjs";
import { count, table } from "../command.mjs";
import { judge, requestFor, send } from "./attempt.mjs";
import { inParallel } from "./endpoint.mjs";

const WORDS = { type: "array", items: { type: "string" } };

/** A property, its schema without and with a constraint, and two values that break the constraint. */
const CASES = [
  ["limit", { type: "integer" }, { maximum: 50 }, [80, 200]],
  ["page", { type: "integer" }, { minimum: 1 }, [0, -2]],
  ["weight", { type: "number" }, { exclusiveMinimum: 0 }, [0, -1.5]],
  ["ratio", { type: "number" }, { exclusiveMaximum: 1 }, [1, 25]],
  ["minutes", { type: "integer" }, { multipleOf: 15 }, [20, 50]],
  ["label", { type: "string" }, { maxLength: 8 }, ["quarterly report", "needs more work"]],
  ["secret", { type: "string" }, { minLength: 6 }, ["abc", "k9"]],
  ["currency", { type: "string" }, { pattern: "^[A-Z]{3}$" }, ["eur", "usd"]],
  ["slug", { type: "string" }, { pattern: "^[a-z-]+$" }, ["Big News", "my_page"]],
  [
    "tags",
    WORDS,
    { maxItems: 2 },
    [
      ["a", "b", "c"],
      ["x", "y", "z", "w"],
    ],
  ],
  [
    "owners",
    WORDS,
    { uniqueItems: true },
    [
      ["ada", "ada"],
      ["lin", "bo", "lin"],
    ],
  ],
  ["fields", WORDS, { minItems: 2 }, [["id"], ["name"]]],
];

const toolWith = (name, schema) => ({
  name: "update",
  inputSchema: {
    type: "object",
    properties: { project: { type: "string" }, [name]: schema },
    required: ["project", name],
  },
});

/** Each gets the refusal, and Ajv's words for the same call. */
const REFUSALS = {
  "`Invalid arguments.`": () => "Invalid arguments.",
  "Ajv's: `data/limit must be <= 50`": (_, ajv) => `Input validation error: ${ajv}`,
  "toolshape's: `$.limit: must be less than or equal to 50`": ({ result }) =>
    result.content[0].text,
  "toolshape's, and `Call the tool again, with this corrected.`": ({ result }) =>
    `${result.content[0].text}\nCall the tool again, with this corrected.`,
  '`The argument "limit" must be less than or equal to 50.`': ({
    errors: [{ pointer, message }],
  }) => `The argument "${pointer.slice(1)}" ${message}.`,
};

/** Each gets the hint, which is the whole description here. */
const HINTS = {
  None: () => undefined,
  "toolshape's: `At most 50`": (hint) => hint,
  "`Required: at most 50. Other values are refused.`": (hint) =>
    `Required: ${hint[0].toLowerCase()}${hint.slice(1)}. Other values are refused.`,
};

/** The trials of each value. No grammar can enforce the constraint, since no schema that is sent has it. */
function trialsOf([name, loose, constraint, values], options) {
  const tool = toolWith(name, { ...loose, ...constraint });
  const toolset = fit(tool, { target: "ollama" });
  const { description: hint } = toolset.tools[0].inputSchema.properties[name];
  const tasks = values.map((value) => ({
    tool,
    args: { project: "atlas", [name]: value },
    request: `Please run update. The project is "atlas". The ${name} is ${JSON.stringify(value)}.`,
  }));
  const asking = (task, description) =>
    requestFor({ ...task, tool: toolWith(name, { ...loose, description }) }, options);

  const refused = (task) =>
    Object.entries(REFUSALS).map(([wording, word]) => {
      const request = asking(task);
      const call = { name: tool.name, arguments: JSON.stringify(task.args) };
      const { errors } = judge(task, {
        choices: [{ message: { tool_calls: [{ function: call }] } }],
      });
      const content = word(toolset.call(tool.name, task.args), errors);
      request.messages.push(
        {
          role: "assistant",
          content: "",
          tool_calls: [{ id: "1", type: "function", function: call }],
        },
        { role: "tool", tool_call_id: "1", content },
      );
      return { wording, task, request };
    });
  const hinted = (task) =>
    Object.entries(HINTS).map(([wording, word]) => ({
      wording,
      task,
      request: asking(task, word(hint)),
    }));
  return tasks.map((task) => [...refused(task), ...hinted(task)]);
}

export async function compareWordings(fetch, options) {
  const cases = CASES.flatMap((it) => trialsOf(it, options));
  await inParallel(cases, options.parallel, async (trials) => {
    for (const trial of trials) {
      const { args } = judge(trial.task, await (await send(fetch, trial.request)).json());
      trial.isValid = validator(trial.task.tool.inputSchema)(args) && args.project === "atlas";
      trial.isRepeated = isDeepStrictEqual(args, trial.task.args);
    }
  });
  const row = (wording) => {
    const trials = cases.flat().filter((trial) => trial.wording === wording);
    const counts = ["isValid", "isRepeated"].map((key) => count(trials, (trial) => trial[key]));
    return [wording, trials.length, ...counts];
  };
  const head = (what) => [what, "Trials", "Valid call", "The forbidden value, unchanged"];
  return [
    table(head("Refusal"), Object.keys(REFUSALS).map(row)),
    table(head("Hint"), Object.keys(HINTS).map(row)),
  ].join("\n\n");
}
