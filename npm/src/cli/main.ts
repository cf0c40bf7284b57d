#!/usr/bin/env node
import { CommanderError } from "commander";
import { ToolshapeError } from "../error.js";
import { EXIT_USAGE, say, UsageError } from "./output.js";
import { program } from "./program.js";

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
