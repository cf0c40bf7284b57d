// Findings for people: grouped by cause, the gravest first.

import type { Finding, Grade } from "../types.js";
import { count, EXIT_FAULT, say, visible } from "./output.js";

export const VERBOSE_HELP = "list every finding, not a few for each cause";

const GRADES: Grade[] = ["error", "warning", "enforced", "reversible", "exact"];

/** How many places of one cause are listed. */
const EXAMPLES = 3;
/** Past this many causes with one code, the others count as one. */
const CAUSES_PER_CODE = 10;

/** A message with these words is about the last step of its pointer. */
const THIS_KEYWORD = /\bthis keyword\b/;
/** The names and figures by which messages of one cause differ. */
const PARTICULARS = /`[^`]*`|\d+/g;

export type Cause<T = Finding> = [T, ...T[]];

export function isAtLeast(least: Grade, { grade }: Finding): boolean {
  return GRADES.indexOf(grade) <= GRADES.indexOf(least);
}

/** The gravest first, and then the most frequent. */
export function byCause<T extends Finding>(findings: readonly T[]): Cause<T>[] {
  const codes = new Map<string, Map<string, Cause<T>>>();
  for (const finding of findings) {
    const code = `${finding.grade} ${finding.code}`;
    const causes = codes.get(code) ?? new Map<string, Cause<T>>();
    codes.set(code, causes);
    const own = `${keywordOf(finding)} ${finding.message.replace(PARTICULARS, "")}`;
    const key = causes.has(own) || causes.size < CAUSES_PER_CODE ? own : "";
    if (causes.get(key)?.push(finding) === undefined) causes.set(key, [finding]);
  }
  const rank = ([{ grade }]: Cause<T>): number => GRADES.indexOf(grade);
  return Array.from(codes.values(), (causes) => [...causes.values()])
    .flat()
    .sort((left, right) => rank(left) - rank(right) || right.length - left.length);
}

/** The first item of each list, then the second of each, and so on. */
export function inTurns<T>(lists: Iterable<T[]>): T[] {
  const turns: T[][] = [];
  for (const list of lists) {
    list.forEach((item, turn) => {
      if (turns[turn]?.push(item) === undefined) turns[turn] = [item];
    });
  }
  return turns.flat();
}

export interface Detail {
  /** Every finding gets a line. */
  verbose?: boolean | undefined;
  /** A cause of a lesser grade gets one line, with no list of places. Default: `warning`. */
  placesFrom?: Grade;
}

export function printFindings(findings: readonly Finding[], detail: Detail = {}): void {
  printHint(printCauses(findings, detail));
}

/** Returns how many findings it has only counted. */
export function printCauses(findings: readonly Finding[], detail: Detail): number {
  const { verbose, placesFrom = "warning" } = detail;
  let unlisted = 0;
  const lines = byCause(findings).flatMap((cause) => {
    const [first] = cause;
    if (verbose || cause.length === 1) return cause.map(lineOf);
    if (!isAtLeast(placesFrom, first)) {
      unlisted += cause.length - 1;
      return `${lineOf(first)} (${extentOf(cause)})`;
    }
    // "and 1 more" would take the line that can show it.
    const examples = inTurns(byFile(cause)).slice(0, EXAMPLES + +(cause.length === EXAMPLES + 1));
    const more = cause.length - examples.length;
    unlisted += more;
    const message = spelledOut(first);
    const isShared = cause.every((finding) => spelledOut(finding) === message);
    return [
      `${labelOf(first)} ${isShared ? `${message} (${extentOf(cause)})` : extentOf(cause)}`,
      ...examples.map((it) => `  ${subjectOf(it, isShared ? "" : it.message) || it.message}`),
      ...(more > 0 ? [`  and ${more} more`] : []),
    ];
  });
  if (lines.length > 0) say(lines.map(visible).join("\n"));
  return unlisted;
}

export function printHint(unlisted: number): void {
  if (unlisted > 0) say(`--verbose lists ${count(unlisted, "more finding")}`);
}

function byFile(findings: Finding[]): Iterable<Finding[]> {
  const files = new Map<string | undefined, Finding[]>();
  for (const finding of findings) {
    const file = finding.location?.file;
    if (files.get(file)?.push(finding) === undefined) files.set(file, [finding]);
  }
  return files.values();
}

function keywordOf({ message, pointer }: Finding): string {
  return THIS_KEYWORD.test(message) ? pointer.slice(pointer.lastIndexOf("/") + 1) : "";
}

/** The message, with the keyword that it is about. */
export function spelledOut(finding: Finding): string {
  const keyword = keywordOf(finding);
  return keyword ? finding.message.replace(THIS_KEYWORD, () => `\`${keyword}\``) : finding.message;
}

function labelOf({ grade, code }: Finding): string {
  return `${grade}[${code}]`;
}

/** Where the finding is, and then `message`. */
function subjectOf({ location, tool, pointer }: Finding, message: string): string {
  const place = location && [location.file, location.line, location.column].filter(Boolean);
  const subject = [place?.join(":"), tool, pointer].filter(Boolean).join(" ");
  return subject && message ? `${subject}: ${message}` : subject;
}

function lineOf(finding: Finding): string {
  const rest = subjectOf(finding, finding.message);
  return `${labelOf(finding)}${rest ? ` ${rest}` : `: ${finding.message}`}`;
}

/** As in "12 places in 3 tools". */
function extentOf(cause: Cause): string {
  const { size } = new Set(cause.flatMap(({ tool }) => tool || []));
  return count(cause.length, "place") + (size > 0 ? ` in ${count(size, "tool")}` : "");
}

/** As in "1 error, 3 enforced". */
export function tally(findings: readonly Finding[]): string {
  const counts = GRADES.flatMap((grade) => {
    const { length } = findings.filter((finding) => finding.grade === grade);
    if (length === 0) return [];
    return grade === "error" || grade === "warning" ? count(length, grade) : `${length} ${grade}`;
  });
  return counts.join(", ") || "no findings";
}

/** Has the command exit with {@link EXIT_FAULT} if any finding is this grave. */
export function failOn(least: Grade, findings: readonly Finding[]): void {
  if (findings.some((finding) => isAtLeast(least, finding))) process.exitCode = EXIT_FAULT;
}
