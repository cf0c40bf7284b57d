#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { ToolshapeError } from "../error.js";
import { addCall } from "./commands/call.js";
import { addCheck } from "./commands/check.js";
import { addFit } from "./commands/fit.js";
import { addGraphQL } from "./commands/graphql.js";
import { addOpenAPI } from "./commands/openapi.js";
import { addProtobuf } from "./commands/protobuf.js";
import { addProxy } from "./commands/proxy.js";
import { addServe } from "./commands/serve.js";
import { addTargets } from "./commands/targets.js";
import { EXIT_USAGE, say, UsageError } from "./output.js";
import { description, version } from "./version.js";

/** Each adds one command. What only one command needs, it imports when it runs. */
const COMMANDS: ((program: Command) => void)[] = [
  addFit,
  addCheck,
  addCall,
  addTargets,
  addGraphQL,
  addOpenAPI,
  addProtobuf,
  addProxy,
  addServe,
];

const program = new Command("toolshape").description(description).version(version).exitOverride();
for (const add of COMMANDS) add(program);

// A reader such as `head` may close the pipe before it has read everything.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
  } else if (error instanceof UsageError || error instanceof ToolshapeError) {
    say(`error: ${error.message}`);
    process.exitCode = EXIT_USAGE;
  } else {
    throw error;
  }
}
