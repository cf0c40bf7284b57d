// What `proxy` and `serve` write to standard error about lists and calls.

import type { Hooks } from "../mcp/options.js";
import { isAtLeast, printFindings } from "./findings.js";
import { say, visible } from "./output.js";

export const VERBOSE_HELP =
  "log every finding and repair, not only refusals and each cause of an error or warning";

export function logging(verbose = false): Required<Hooks> {
  const detail = { verbose, placesFrom: "error" } as const;
  return {
    onFindings: (findings) =>
      printFindings(verbose ? findings : findings.filter((it) => isAtLeast("warning", it)), detail),
    onRepairs: (repairs) => printFindings(verbose ? repairs : [], detail),
    onRefusal({ tool, errors }) {
      const reasons = errors.map(({ path, message }) => `${path}: ${message}`);
      say(visible(`refused ${tool}: ${reasons.join("; ")}`));
    },
  };
}
