// For the scripts that write a part of the manual.

import { readFileSync, writeFileSync } from "node:fs";

export function table(head, rows) {
  const line = (cells) => cells.map((cell) => `${cell}`.replaceAll("|", "\\|")).join(" | ");
  return [line(head), head.map(() => "---").join("|"), ...rows.map(line)].join("\n");
}

/** Prints the paragraphs, and puts them between `<!-- command -->` and `<!-- end -->` on the page. */
export function publish(page, command, paragraphs) {
  const [file, text] = [new URL(`../${page}`, import.meta.url), paragraphs.join("\n\n")];
  const part = new RegExp(`(?<=<!-- ${command} -->\n).*?(?=<!-- end -->)`, "s");
  writeFileSync(
    file,
    readFileSync(file, "utf8").replace(part, () => `\n${text}\n\n`),
  );
  console.log(text);
}
