// JSON goes to standard output, and words for people to standard error.

import { indent } from "../indent.js";

/** A call was refused, or a finding is an error. */
export const EXIT_FAULT = 1;
/** The command line or an input is wrong. */
export const EXIT_USAGE = 2;

/** Ends the command with this message and {@link EXIT_USAGE}. */
export class UsageError extends Error {}

/** Characters that steer a terminal, end a line, or reorder one. */
const CONTROL = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
/** Those that `JSON.stringify` leaves as they are. */
const CONTROL_IN_JSON = /[\x7f-\x9f\p{Bidi_Control}\u2028\u2029]/gu;
/** CI systems obey `##[name]` and `##vso[name]` anywhere in a line of a log. */
const LOG_COMMAND = /(?<=#)#(?=\w*\[)/g;

/** No person reads a longer text, and indenting can make it too large for the next command. */
const MAX_INDENTED_BYTES = 4 * 1024 * 1024;

export function printJson(value: unknown): void {
  printJsonText(JSON.stringify(value));
}

export function printJsonText(json: string): void {
  process.stdout.write(layOut(json));
}

/** JSON text as it is printed: indented, unless that would exceed `maxBytes` or be very long. */
export function layOut(value: string, maxBytes = MAX_INDENTED_BYTES): string {
  // These can only be in strings, where an escape means the same.
  const json = value.replace(CONTROL_IN_JSON, asJsonEscape).replace(LOG_COMMAND, asJsonEscape);
  const room = Math.min(maxBytes, MAX_INDENTED_BYTES);
  const indented = json.length < room ? indent(json) : json;
  return `${Buffer.byteLength(indented) < room ? indented : json}\n`;
}

function asJsonEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** `text` as one line that a terminal or a CI system shows, and does not obey. */
export function visible(text: string): string {
  return text
    .replace(CONTROL, encodeURIComponent)
    .replace(LOG_COMMAND, "%23")
    .replace(/^(\s*)::/, "$1%3A:");
}

/** Writes lines to standard error, each made {@link visible}. */
export function say(words: string): void {
  process.stderr.write(`${words.replace(/[^\n\t]+/g, visible)}\n`);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
