// `make baseline`: records today's promises as those that later versions must keep.

import { writeFileSync } from "node:fs";
import { baselineFile, PROMISES } from "./promises.mjs";

for (const [name, read] of Object.entries(PROMISES)) {
  const lines = [...new Set(await read())].sort();
  writeFileSync(baselineFile(name), `${lines.join("\n")}\n`);
  console.log(`${name}: ${lines.length} promises`);
}
