// A stdio server without an SDK. Each tool answers with a result that a client would refuse.

import { createInterface } from "node:readline";
import { answerTo } from "./results.mjs";

for await (const line of createInterface(process.stdin)) {
  const answer = answerTo(JSON.parse(line));
  if (answer !== undefined) console.log(JSON.stringify(answer));
}
