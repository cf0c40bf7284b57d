import type { Command } from "commander";
import { targets } from "../../targets.js";
import { printJson, UsageError } from "../output.js";

export function addTargets(program: Command): void {
  program
    .command("targets")
    .description("list the targets, or print one's profile with the source of each rule")
    .argument("[name]", "a target")
    .option("--json", "print every profile as JSON")
    .action(run);
}

function run(name: string | undefined, flags: { json?: true }): void {
  const profiles = targets();
  const names: string[] = profiles.map((profile) => profile.name);
  if (name !== undefined) {
    if (!names.includes(name)) {
      throw new UsageError(`unknown target \`${name}\`; the targets are ${names.join(", ")}`);
    }
    printJson(profiles[names.indexOf(name)]);
  } else if (flags.json) {
    printJson(profiles);
  } else {
    const width = Math.max(...names.map(({ length }) => length));
    const lines = profiles.map(({ name, summary }) => `${name.padEnd(width)}  ${summary}\n`);
    process.stdout.write(lines.join(""));
  }
}
