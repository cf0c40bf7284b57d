// What SARIF says about each code: what was found, and each target's rule with its evidence.

import { targets } from "../../targets.js";
import { byCause, withKeyword } from "../findings.js";
import { visible } from "../output.js";
import type { Alert } from "./alerts.js";

export interface SarifRule {
  id: string;
  shortDescription: { text: string };
  fullDescription: { text: string };
  help: { text: string };
}

/** GitHub's limit for a rule's description. */
const MAX_DESCRIPTION = 1024;

const REMEDY = "`toolshape fit FILE --target TARGET` rewrites tools to keep a target's rules.";

export function rulesOf(alerts: Alert[]): SarifRule[] {
  const examples = byCause(alerts).map(([first]) => first);
  const profiles = targets();
  return [...new Set(alerts.map(({ code }) => code))].sort().map((code) => {
    const named = new Set(alerts.flatMap((alert) => (alert.code === code ? alert.targets : [])));
    const evidence = profiles
      .filter(({ name }) => named.has(name))
      .flatMap(({ name, rules = [] }) =>
        rules.flatMap(({ rule, source, checked, note }) => {
          if (rule !== code && !(typeof rule === "object" && code in rule)) return [];
          const origin = `Source: ${source}, read on ${checked}.`;
          return [`${name} has the rule ${JSON.stringify(rule)}.`, note, origin]
            .filter(Boolean)
            .join(" ");
        }),
      );
    const messages = new Set(examples.filter((it) => it.code === code).map(withKeyword));
    const found = visible(`For example: ${[...messages].join("; ")}`).slice(0, MAX_DESCRIPTION);
    return {
      id: code,
      shortDescription: { text: `Tool definition: ${code}` },
      fullDescription: { text: found },
      help: { text: evidence.length > 0 ? [...evidence, REMEDY].join("\n\n") : found },
    };
  });
}
