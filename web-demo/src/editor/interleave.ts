// One column for a diff. Removed lines are real lines of it, so each can be lit, read and searched.

import { lineDiff } from "./line-diff";

export interface Line {
  text: string;
  change?: "removed" | "added";
}

export function interleave(source: string, fitted: string): Line[] {
  const linesOf = (text: string, change?: Line["change"]): Line[] =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => ({ text: line, change }))
      : [];
  const parts: Line[][] = [];
  let done = 0;
  for (const { fromA, toA, fromB, toB } of lineDiff(source, fitted)) {
    parts.push(linesOf(source.slice(done, fromA)));
    parts.push(
      linesOf(source.slice(fromA, toA), "removed"),
      linesOf(fitted.slice(fromB, toB), "added"),
    );
    done = toA;
  }
  return [...parts.flat(), ...linesOf(source.slice(done))];
}
