// What `proxy` and `serve` write to standard error about lists and calls.

import type { Hooks } from "../mcp/options.js";
import { printFindings, say } from "./output.js";

export const VERBOSE_HELP = "log every finding and repair, not only errors, warnings and refusals";

export function logging(isVerbose = false): Required<Hooks> {
  return {
    onFindings: (findings) =>
      printFindings(findings.filter(({ grade }) => isVerbose || /^(error|warning)$/.test(grade))),
    onRepairs: (repairs) => printFindings(isVerbose ? repairs : []),
    onRefusal: ({ tool, errors }) =>
      say(
        `refused ${tool}: ${errors.map(({ path, message }) => `${path}: ${message}`).join("; ")}`,
      ),
  };
}
