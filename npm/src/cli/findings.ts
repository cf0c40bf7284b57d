// Findings for people: grouped by cause, the gravest first.

import type { Finding, Grade } from "../types.js";
import { type Group, groupBy, inTurns } from "./groups.js";
import { count, EXIT_FAULT, say, visible } from "./output.js";

export const VERBOSE_HELP = "list every finding, not a few for each cause";

const GRADES: Grade[] = ["error", "warning", "enforced", "reversible", "exact"];

/** How many places of one cause are listed. */
const EXAMPLES = 3;

/** The rules that refuse whole keywords. Their findings point at the keyword, and do not name it. */
const KEYWORD_RULES = ["only-keywords", "without-keywords", "root-only", "root-without"];

export function isAtLeast(least: Grade, { grade }: Finding): boolean {
  return GRADES.indexOf(grade) <= GRADES.indexOf(least);
}

/** A cause is a grade, a code and any keyword. The gravest comes first, then the most frequent. */
export function byCause<T extends Finding>(findings: readonly T[]): Group<T>[] {
  const causes = groupBy(findings, (it) => `${it.grade} ${it.code} ${keywordOf(it)}`);
  const rank = ([{ grade }]: Group<T>): number => GRADES.indexOf(grade);
  return [...causes.values()].sort((a, b) => rank(a) - rank(b) || b.length - a.length);
}

function keywordOf({ code, pointer }: Finding): string {
  return KEYWORD_RULES.includes(code) ? pointer.slice(pointer.lastIndexOf("/") + 1) : "";
}

/** The message, for where it stands without its pointer. */
export function withKeyword(finding: Finding): string {
  const keyword = keywordOf(finding);
  return keyword ? `\`${keyword}\`: ${finding.message}` : finding.message;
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
    const examples = examplesOf(cause);
    unlisted += cause.length - examples.length;
    return linesOf(cause, examples);
  });
  if (lines.length > 0) say(lines.map(visible).join("\n"));
  return unlisted;
}

export function printHint(unlisted: number): void {
  if (unlisted > 0) say(`--verbose lists ${count(unlisted, "more finding")}`);
}

/** They come from different files, or have different messages, where they can. */
function examplesOf(cause: Finding[]): Finding[] {
  // "and 1 more" would take the line that can show it.
  if (cause.length <= EXAMPLES + 1) return cause;
  const kinds = groupBy(cause, ({ location, message }) => `${location?.file} ${message}`);
  return inTurns(kinds.values()).slice(0, EXAMPLES);
}

/** A message that all of the cause have is said once, in the heading. */
function linesOf(cause: Group<Finding>, examples: Finding[]): string[] {
  const [first] = cause;
  const isShared = cause.every(({ message }) => message === first.message);
  const heading = isShared ? `${withKeyword(first)} (${extentOf(cause)})` : extentOf(cause);
  const more = cause.length - examples.length;
  return [
    `${labelOf(first)} ${heading}`,
    ...examples.map((it) => `  ${subjectOf(it, isShared ? "" : it.message) || it.message}`),
    ...(more > 0 ? [`  and ${more} more`] : []),
  ];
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
function extentOf(cause: Finding[]): string {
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
