// Findings as a CI system shows them: each once, in a file of the repository.

import { realpathSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { byCause } from "../findings.js";
import { inTurns } from "../groups.js";
import { visible } from "../output.js";
import type { Placed, Report } from "./inspect.js";

export interface Alert extends Placed {
  /** Those that have this finding. */
  targets: string[];
  level: "error" | "warning" | "note";
  /** The message with its tool, pointer and targets. */
  text: string;
}

/** Where only the first few are shown, those are the gravest, and each has another cause. */
export function alertsOf(reports: Report[], unreadable: Placed[]): Alert[] {
  const merged = new Map<string, Placed & { targets: string[] }>();
  for (const { target, findings } of [{ target: "", findings: unreadable }, ...reports]) {
    for (const finding of findings) {
      const key = JSON.stringify(finding);
      const known = merged.get(key) ?? { ...finding, targets: [] };
      if (target && !known.targets.includes(target)) known.targets.push(target);
      merged.set(key, known);
    }
  }
  const files = new Set(Array.from(merged.values(), ({ file }) => file));
  const paths = new Map(Array.from(files, (file) => [file, file && inRepository(file)]));
  const causes = byCause(
    Array.from(merged.values(), (finding): Alert => {
      const { grade, tool, pointer, message, targets, file } = finding;
      const subject = [tool, pointer].filter(Boolean).join(" ");
      const scope = targets.length > 0 ? ` (${targets.join(", ")})` : "";
      return {
        ...finding,
        file: paths.get(file),
        level: grade === "error" || grade === "warning" ? grade : "note",
        text: visible(`${subject && `${subject}: `}${message}${scope}`),
      };
    }),
  );
  return ["error", "warning", "note"].flatMap((level) =>
    inTurns(causes.filter(([first]) => first.level === level)),
  );
}

/**
 * GitHub wants paths from the repository's root, with links resolved. Outside a workflow the working
 * folder stands for that root. A file that is not below it keeps its absolute path.
 */
function inRepository(file: string): string {
  const roots = [process.env.GITHUB_WORKSPACE || ".", "."];
  const paths = roots.flatMap((root) => [relative(real(root), real(file)), relative(root, file)]);
  const inside = paths.find((path) => !isAbsolute(path) && path.split(sep)[0] !== "..");
  return inside?.replaceAll(sep, "/") ?? resolve(file);
}

function real(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
