import type { Command } from "commander";
import type { FitOptions } from "../../options.js";
import { check } from "../../toolset.js";
import type { Finding } from "../../types.js";
import { withText } from "../input.js";
import { addFitFlags, type FitFlags, fitOptions } from "../options.js";
import { failOnErrors, printFindings, printJson, say, tally } from "../output.js";

interface Flags extends FitFlags {
  json?: true;
}

interface Report {
  target: string;
  findings: Finding[];
}

export function addCheck(program: Command): void {
  const command = program
    .command("check")
    .description("report what each target would refuse or mangle in the tools as they are")
    .argument("<file>", "a tool, a list, a tools/list result or reply, or a catalog; - for stdin");
  addFitFlags(command).option("--json", "print the findings as JSON").action(run);
}

async function run(file: string, flags: Flags): Promise<void> {
  const options = await fitOptions(flags);
  const reports = await withText(file, (text) => checkEachTarget(text, options));
  if (flags.json) {
    printJson(reports.flatMap(({ target, findings }) => findings.map((it) => ({ target, ...it }))));
  } else {
    for (const { target, findings } of reports) {
      printFindings(findings);
      say(`${target}: ${tally(findings)}`);
    }
  }
  failOnErrors(reports.flatMap(({ findings }) => findings));
}

function checkEachTarget(tools: string, options: FitOptions): Report[] {
  return [options.target ?? []].flat().map((target) => ({
    findings: check(tools, { ...options, target }),
    target: typeof target === "string" ? target : target.name,
  }));
}
