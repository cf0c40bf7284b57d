import type { Command } from "commander";
import { fit } from "../../toolset.js";
import { withText } from "../input.js";
import { addFitFlags, type FitFlags, fitOptions } from "../options.js";
import { count, failOnErrors, printFindings, printJson, say, tally } from "../output.js";

interface Flags extends FitFlags {
  json?: true;
  declarations?: true;
  chatCompletions?: true;
}

export function addFit(program: Command): void {
  const command = program
    .command("fit")
    .description("print the tools as a target accepts them, and what was changed")
    .argument("<file>", "a tool, a list, a tools/list result or reply, or a catalog; - for stdin");
  addFitFlags(command)
    .option("--declarations", "print the tools in the vendor's request format")
    .option("--chat-completions", "as --declarations, in OpenAI's Chat Completions form")
    .option("--json", "put the findings into the JSON, not on standard error")
    .action(run);
}

async function run(file: string, flags: Flags): Promise<void> {
  const options = await fitOptions(flags);
  const toolset = await withText(file, (text) => fit(text, options));
  const { declarations, chatCompletions } = flags;
  const tools =
    declarations || chatCompletions ? toolset.declarations({ chatCompletions }) : toolset.tools;
  const { findings } = toolset;
  if (flags.json) {
    printJson({ tools, findings });
  } else {
    printJson({ tools });
    printFindings(findings);
    say(`${count(tools.length, "tool")} fitted: ${tally(findings)}`);
  }
  failOnErrors(findings);
}
