// The table of a run.

import { seeded } from "../../npm/test/generate.mjs";
import { change, count, table } from "../command.mjs";

const RESAMPLES = 10_000;

const isRight = ({ verdict }) => verdict === "right";
const COLUMNS = {
  "Request refused": ({ first }) => first.verdict === "refused",
  "Valid call": ({ first }) => ["right", "wrong"].includes(first.verdict),
  "Right call": ({ first }) => isRight(first),
  "Right after a retry": ({ last }) => isRight(last),
};

/**
 * What fitting gains in the last column, in points, with a 95% bootstrap interval. Tools are
 * resampled and not tasks, since the tasks of one tool fail together.
 */
function gain(results) {
  const step = ({ written, fitted }) => isRight(fitted.last) - isRight(written.last);
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const ofTool = (id) => mean(results.filter((it) => it.id === id).map(step));
  const tools = [...new Set(results.map(({ id }) => id))].map(ofTool);
  const [won, lost] = [1, -1].map((sign) => count(results, (it) => step(it) === sign));
  if (won + lost === 0) return "No task differs";
  const random = seeded(1);
  const resample = () => mean(tools.map(() => random.among(tools)));
  const means = Array.from({ length: RESAMPLES }, resample).sort((a, b) => a - b);
  const points = (share) => (100 * share).toLocaleString("en-US", POINTS);
  const [low, high] = [0.025, 0.975].map((at) => points(means[Math.floor(at * RESAMPLES)]));
  return `${won} won, ${lost} lost: ${points(mean(tools))} points (${low} to ${high})`;
}

const POINTS = { signDisplay: "exceptZero", maximumFractionDigits: 0 };

/** `groups` maps a label to results, each `{id, written, fitted}`. */
export function scoreTable(groups) {
  const row = ([label, results]) => {
    const holding = (way, holds) => count(results, (it) => holds(it[way]));
    const cell = (holds) => change(holding("written", holds), holding("fitted", holds));
    return [label, results.length, ...Object.values(COLUMNS).map(cell), gain(results)];
  };
  const head = ["Tools", "Tasks", ...Object.keys(COLUMNS), "Gain (95% interval)"];
  return table(head, Object.entries(groups).map(row));
}
