import type { Command } from "commander";
import { Handle } from "../../handle.js";
import { plainOptions } from "../../json.js";
import { peek } from "../../mcp/rpc.js";
import { addFitFlags, type FitFlags, fitOptions } from "../fit-flags.js";
import { withText } from "../input.js";
import { count, failOnErrors, printFindings, printJsonText, say, tally } from "../output.js";

interface Flags extends FitFlags {
  json?: true;
  declarations?: true;
  chatCompletions?: true;
}

export function addFit(program: Command): void {
  const command = program
    .command("fit")
    .description("print the tools as a target accepts them, and what was changed")
    .argument("<file>", "MCP tools, a catalog, a vendor's declarations or a schema; - for stdin");
  addFitFlags(command)
    .option("--declarations", "print the tools in the vendor's request format")
    .option("--chat-completions", "as --declarations, in OpenAI's Chat Completions form")
    .option("--json", "put the findings into the JSON, not on standard error")
    .action(run);
}

/** Unlike a toolset, the handle gives the tools as text, which keeps a long integer's digits. */
async function run(file: string, flags: Flags): Promise<void> {
  const options = plainOptions(await fitOptions(flags));
  const [handle, fitted, cursor] = await withText(file, (text) => {
    const handle = new Handle(text, options);
    return [handle, handle.fit(), cursorMember(text)] as const;
  });
  const form = plainOptions({ chatCompletions: flags.chatCompletions });
  const tools = flags.declarations || flags.chatCompletions ? handle.declarations(form) : fitted;
  const findings = handle.findings();

  if (flags.json) {
    printJsonText(`{"tools":${tools}${cursor},"findings":${JSON.stringify(findings)}}`);
  } else {
    printJsonText(`{"tools":${tools}${cursor}}`);
    printFindings(findings);
    say(`${count(JSON.parse(tools).length, "tool")} fitted: ${tally(findings)}`);
  }
  failOnErrors(findings);
}

/** A page keeps its cursor, so that `check` does not take it for the whole list. */
function cursorMember(input: string): string {
  if (!input.includes('"nextCursor"')) return "";
  const document = peek(input);
  const { nextCursor } = (document.result ?? document) as { nextCursor?: unknown };
  return typeof nextCursor === "string" ? `,"nextCursor":${JSON.stringify(nextCursor)}` : "";
}
