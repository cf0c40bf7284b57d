import type { ComponentChild } from "preact";
import type { Verdict } from "../engine/types";

export const VERDICT_LABELS: Record<Verdict, string> = {
  fine: "Fine",
  mangled: "Mangled",
  refused: "Refused",
};

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** A message of toolshape's, with what it puts between backticks set as code. */
export function prose(message: string): ComponentChild[] {
  return message
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

/** A name that may wrap between its words, and so need never be cut. */
export function breakable(name: string): ComponentChild[] {
  return name
    .split(/(?<=[_./-])|(?<=[a-z])(?=[A-Z])/)
    .flatMap((word, index) => (index ? [<wbr key={index} />, word] : [word]));
}
