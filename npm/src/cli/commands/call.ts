import type { Command } from "commander";
import { type AcceptedCall, fit } from "../../toolset.js";
import { addCallFlags, type FitFlags, fitOptions } from "../fit-flags.js";
import { readText, withText } from "../input.js";
import { EXIT_FAULT, printFindings, printJson, printJsonText, say } from "../output.js";

interface Flags extends FitFlags {
  json?: true;
}

export function addCall(program: Command): void {
  const command = program
    .command("call")
    .description("show what a model's call becomes, or why it is refused; nothing is sent")
    .argument("<file>", "a tool, a list, a tools/list result or reply, or a catalog; - for stdin")
    .argument("<tool>", "the tool's advertised name")
    .argument("[arguments]", "the model's arguments as JSON; - for stdin", "{}");
  addCallFlags(command).option("--json", "print nothing but the JSON").action(run);
}

async function run(file: string, tool: string, args: string, flags: Flags): Promise<void> {
  const options = await fitOptions(flags);
  const toolset = await withText(file, (text) => fit(text, options));
  const call = toolset.call(tool, args === "-" ? await readText(args) : args);
  if (call.ok) {
    printAccepted(call);
    if (!flags.json) printFindings(call.repairs);
  } else {
    printJson(call);
    if (!flags.json) {
      printFindings(toolset.findings.filter((it) => it.grade === "error" && it.tool === tool));
      say(call.result.content[0].text);
    }
    process.exitCode = EXIT_FAULT;
  }
}

/** The arguments are printed from their text, since parsing them would round a long integer. */
function printAccepted({ arguments: _, argumentsJson, ...call }: AcceptedCall): void {
  const frame = JSON.stringify(call, bytesAsBase64);
  printJsonText(`${frame.slice(0, -1)},"arguments":${argumentsJson}}`);
}

function bytesAsBase64(_key: string, value: unknown): unknown {
  return value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value;
}
