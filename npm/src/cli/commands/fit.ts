import type { Command } from "commander";
import { Handle } from "../../handle.js";
import { plainOptions } from "../../json.js";
import { peek } from "../../mcp/rpc.js";
import { failOn, printFindings, tally, VERBOSE_HELP } from "../findings.js";
import { addFitFlags, type FitFlags, fitOptions } from "../fit-flags.js";
import { naming, readDocument, TOOLS_HELP, warningsIn } from "../input.js";
import { count, printJsonText, say } from "../output.js";

interface Flags extends FitFlags {
  json?: true;
  verbose?: true;
  declarations?: true;
  chatCompletions?: true;
}

export function addFit(program: Command): void {
  const command = program
    .command("fit")
    .description("print the tools as a target accepts them, and what was changed")
    .argument("<file>", TOOLS_HELP);
  addFitFlags(command)
    .option("--declarations", "print the tools in the vendor's request format")
    .option("--chat-completions", "as --declarations, in OpenAI's Chat Completions form")
    .option("--json", "put the findings into the JSON, not on standard error")
    .option("--verbose", VERBOSE_HELP)
    .action(run);
}

/** Unlike a toolset, the handle gives the tools as text, which keeps a long integer's digits. */
async function run(file: string, flags: Flags): Promise<void> {
  const options = plainOptions(await fitOptions(flags));
  const document = await readDocument(file);
  const handle = new Handle(document.json, options);
  const fitted = naming(file, () => handle.fit());
  const cursor = cursorMember(document.json);
  const form = plainOptions({ chatCompletions: flags.chatCompletions });
  const tools = flags.declarations || flags.chatCompletions ? handle.declarations(form) : fitted;
  const findings = [...warningsIn(document, file), ...handle.findings()];

  if (flags.json) {
    printJsonText(`{"tools":${tools}${cursor},"findings":${JSON.stringify(findings)}}`);
  } else {
    printJsonText(`{"tools":${tools}${cursor}}`);
    printFindings(findings, flags);
    say(`${count(JSON.parse(tools).length, "tool")} fitted: ${tally(findings)}`);
  }
  failOn("error", findings);
}

/** A page keeps its cursor, so that `check` does not take it for the whole list. */
function cursorMember(input: string): string {
  if (!input.includes('"nextCursor"')) return "";
  const document = peek(input);
  const { nextCursor } = (document.result ?? document) as { nextCursor?: unknown };
  return typeof nextCursor === "string" ? `,"nextCursor":${JSON.stringify(nextCursor)}` : "";
}
