// A stdio server without an SDK. Each tool answers with a result that a client would refuse.
// Its output begins with a byte-order mark, and has stray JSON between the answers.

import { createInterface } from "node:readline";
import { answerTo } from "./results.mjs";

process.stdout.write("\uFEFF");
for await (const line of createInterface(process.stdin)) {
  const answer = answerTo(JSON.parse(line));
  if (answer !== undefined) console.log(JSON.stringify(answer));
  console.log(JSON.stringify({ status: 200, rows: [{}], items: [] }, null, 2));
}
