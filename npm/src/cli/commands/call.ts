import type { Command } from "commander";
import { stringifyExactly } from "../../long-integer.js";
import { type AcceptedCall, fitForSender } from "../../toolset.js";
import type { Finding } from "../../types.js";
import { printFindings } from "../findings.js";
import { addCallFlags, type FitFlags, fitOptions } from "../fit-flags.js";
import { readText, TOOLS_HELP, withText } from "../input.js";
import { EXIT_FAULT, printJson, printJsonText, say } from "../output.js";

interface Flags extends FitFlags {
  json?: true;
}

export function addCall(program: Command): void {
  const command = program
    .command("call")
    .description("show what a model's call becomes, or why it is refused; nothing is sent")
    .argument("<file>", TOOLS_HELP)
    .argument("<tool>", "the tool's advertised name")
    .argument("[arguments]", "the model's arguments as JSON; - for stdin", "{}");
  addCallFlags(command).option("--json", "print nothing but the JSON").action(run);
}

async function run(file: string, tool: string, args: string, flags: Flags): Promise<void> {
  const options = await fitOptions(flags);
  const print = (findings: Finding[]): void =>
    printFindings(flags.json ? [] : findings, { verbose: true });
  const toolset = await withText(file, (json) => fitForSender(json, options, () => true), print);
  const call = toolset.call(tool, args === "-" ? await readText(args) : args);
  if (call.ok) {
    printAccepted(call);
    print(call.repairs);
  } else {
    printJson(call);
    print(toolset.findings.filter((it) => it.grade === "error" && it.tool === tool));
    if (!flags.json) say(call.result.content[0].text);
    process.exitCode = EXIT_FAULT;
  }
}

/** The arguments are printed from their text, since parsing them would round a long integer. */
function printAccepted({ arguments: _, argumentsJson, request, ...call }: AcceptedCall): void {
  const frame = stringifyExactly({ ...call, request: request && withBytesAsBase64(request) });
  printJsonText(`${frame.slice(0, -1)},"arguments":${argumentsJson}}`);
}

function withBytesAsBase64(request: object): object {
  if (!("body" in request && request.body instanceof Uint8Array)) return request;
  const { body, ...rest } = request;
  // An HTTP request's `body` is text, so its bytes need another name.
  const key = "kind" in request ? "bodyBase64" : "body";
  return { ...rest, [key]: Buffer.from(body as Uint8Array).toString("base64") };
}
