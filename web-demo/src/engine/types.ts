// What the page and the worker say to each other.

import type { CallError, Finding } from "toolshape";
import type { Options, Work } from "../state/workspace";

export type JsonPath = (string | number)[];

/** A place in a source file: by line and column, or as the way to a JSON value. */
export type Place = { file: string } & ({ line: number; column: number } | { path: JsonPath });

/** What a target would do with a tool. */
export type Verdict = "fine" | "mangled" | "refused";

export interface TargetInfo {
  name: string;
  summary: string;
  /** Whether its declarations have a second form, for Chat Completions. */
  hasChatForm: boolean;
}

export interface Source extends Pick<Work, "kind" | "files" | "encoding"> {
  namePrefix: string;
}

/** A fault or a remark about the source itself, whatever the target. */
export interface Problem {
  severity: "error" | "warning";
  message: string;
  place?: Place;
  /** What the page can do about it. */
  remedy?: "reset-options" | "open-as-openapi";
}

export interface Row {
  name: string;
  /** How the source has it: as an MCP tool, a vendor's declaration or an output's schema. */
  kind: "mcp" | "vendor" | "output";
  /** In the order of the targets. */
  verdicts: Verdict[];
}

export interface Analysis {
  /** By which later questions name it. */
  id: number;
  problems: Problem[];
  rows: Row[];
}

/** The tools of one analysis, for one target. */
export interface Fitting {
  workspace: string;
  analysis: number;
  target: string;
  options: Options;
}

export interface Subject extends Fitting {
  tool: string;
}

export interface PlacedFinding extends Finding {
  place?: Place;
}

/** A tool before or after fitting. */
export interface Version {
  text: string;
  /** Of its input schema, without white space. */
  bytes: number;
  /** `not-strict` is for a tool that a strict target takes only with `strict: false`. */
  verdict: Verdict | "not-strict";
}

export interface Inspection {
  source: Version;
  /** Absent if the tool was left out. */
  fitted?: Version;
  faults: PlacedFinding[];
  /** What fitting did, and what the target still has against the outcome. */
  changes: PlacedFinding[];
}

/** What became of a text that the visitor can edit. */
export interface Trial<Outcome> {
  /** The text to start from. */
  example: string;
  syntaxError?: Problem;
  outcome: Outcome;
}

export type CallOutcome = { advertisedName: string } & (
  | { ok: true; name: string; value: string; repairs: Finding[]; headers: string; request?: string }
  | { ok: false; errors: CallError[]; text: string }
);

export type ResultOutcome =
  | { ok: true; text: string; isChanged: boolean; outputSchema?: string }
  | { ok: false; text: string };

export type ExportForm = "tools" | "declarations" | "chat-completions" | "output";

export interface Exported {
  fileName: string;
  text: string;
  /** What is not in the file although the source has it, and what the target has against the whole. */
  remarks: Problem[];
}

/** By tool. One that is left out has no `fitted`. */
export type Costs = Map<string, { source: number; fitted?: number }>;
