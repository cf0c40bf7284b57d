import { Command } from "commander";
import { addCall } from "./commands/call.js";
import { addCheck } from "./commands/check.js";
import { addDiff } from "./commands/diff.js";
import { addFit } from "./commands/fit.js";
import { addGraphQL } from "./commands/graphql.js";
import { addOpenAPI } from "./commands/openapi.js";
import { addProtobuf } from "./commands/protobuf.js";
import { addProxy } from "./commands/proxy.js";
import { addServe } from "./commands/serve.js";
import { addTargets } from "./commands/targets.js";
import { say } from "./output.js";
import { description, version } from "./version.js";

/** Each adds one command. What only one command needs, it imports when it runs. */
const COMMANDS: ((program: Command) => void)[] = [
  addFit,
  addCheck,
  addDiff,
  addCall,
  addTargets,
  addGraphQL,
  addOpenAPI,
  addProtobuf,
  addProxy,
  addServe,
];

export const program = new Command("toolshape")
  .description(description)
  .version(version)
  // Its errors repeat what was typed, which may be the name of any file.
  .configureOutput({ outputError: (words) => say(words.trimEnd()) })
  .exitOverride();
for (const add of COMMANDS) add(program);
