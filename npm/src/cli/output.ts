// JSON goes to standard output, and words for people to standard error.

import { indent } from "../indent.js";
import type { Finding, Grade } from "../types.js";

/** A call was refused, or a finding is an error. */
export const EXIT_FAULT = 1;
/** The command line or an input is wrong. */
export const EXIT_USAGE = 2;

/** Ends the command with this message and {@link EXIT_USAGE}. */
export class UsageError extends Error {}

const GRADES: Grade[] = ["error", "warning", "enforced", "reversible", "exact"];

/** No person reads a longer text, and indenting can make it too large for the next command. */
const MAX_INDENTED_BYTES = 4 * 1024 * 1024;

export function printJson(value: unknown): void {
  printJsonText(JSON.stringify(value));
}

export function printJsonText(json: string): void {
  process.stdout.write(layOut(json));
}

/** JSON text as it is printed: indented, unless that would exceed `maxBytes` or be very long. */
export function layOut(json: string, maxBytes = MAX_INDENTED_BYTES): string {
  const room = Math.min(maxBytes, MAX_INDENTED_BYTES);
  const indented = json.length < room ? indent(json) : json;
  return `${Buffer.byteLength(indented) < room ? indented : json}\n`;
}

/** Writes to standard error. Control characters from an input are shown, not obeyed. */
export function say(words: string): void {
  const visible = words.replace(/[^\P{Cc}\n\t]/gu, (control) => encodeURIComponent(control));
  process.stderr.write(`${visible}\n`);
}

export function printFindings(findings: readonly Finding[]): void {
  for (const { grade, code, tool, pointer, message, location } of findings) {
    const place = location && [location.file, location.line, location.column].filter(Boolean);
    const subject = [place?.join(":"), tool, pointer].filter(Boolean).join(" ");
    say(`${grade}[${code}]${subject && ` ${subject}`}: ${message}`);
  }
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

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Has the command exit with {@link EXIT_FAULT} if any finding is an error. */
export function failOnErrors(findings: readonly Finding[]): void {
  if (findings.some(({ grade }) => grade === "error")) process.exitCode = EXIT_FAULT;
}
