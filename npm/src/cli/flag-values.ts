// Parsers for the values of flags. One that takes `earlier` is for a flag that may be repeated.

import { InvalidArgumentError } from "commander";

/** A timer that is set for longer fires at once. */
const MAX_SECONDS = 2_000_000;

export function wholeNumber(digits: string): number {
  if (!/^\d+$/.test(digits)) throw new InvalidArgumentError("Give a whole number.");
  return Number(digits);
}

export function seconds(text: string): number {
  const amount = Number(text);
  if (amount > 0 && amount <= MAX_SECONDS) return amount;
  throw new InvalidArgumentError("Give a number of seconds above zero.");
}

export function append(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function addLimit(
  setting: string,
  earlier: Record<string, number> = {},
): Record<string, number> {
  const [, name, value] = /^(.+?)=(.*)$/.exec(setting) ?? [];
  if (name === undefined || value === undefined) {
    throw new InvalidArgumentError("Give a name and a number, as in depth=64.");
  }
  return { ...earlier, [name]: wholeNumber(value) };
}

export function addMirror(
  setting: string,
  earlier: Record<string, string> = {},
): Record<string, string> {
  const [, path, name] = /^(.+?)=(.+)$/.exec(setting) ?? [];
  if (path === undefined || name === undefined) {
    throw new InvalidArgumentError("Give an argument and a header, as in input.region=Region.");
  }
  return { ...earlier, [path]: name };
}
