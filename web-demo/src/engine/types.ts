// What the page and the worker say to each other.

import type { CallError, Finding } from "toolshape";
import type { Options, Workspace } from "../state/workspace";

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

export interface Source extends Pick<Workspace, "kind" | "files" | "encoding"> {
  namePrefix: string;
  edition: number;
}

/** A fault or a remark about the source itself, whatever the target. */
export interface Problem {
  severity: "error" | "warning";
  message: string;
  place?: Place;
}

export interface Row {
  name: string;
  /** In the order of the targets. */
  verdicts: Verdict[];
}

export interface Analysis {
  problems: Problem[];
  /** Absent if the source is unusable. */
  rows?: Row[];
  /** Whether the worker still answers for an earlier, good source. */
  hasEarlier?: boolean;
  /** Whether some tools are usable, and were held back only because others broke. */
  isPartial?: boolean;
  /** The source as MCP tools, if it is in a vendor's form or a bare schema. */
  converted?: string;
}

export interface Subject {
  tool: string;
  target: string;
  options: Options;
}

export interface PlacedFinding extends Finding {
  place?: Place;
}

/** A tool before or after fitting. */
export interface Version {
  name: string;
  text: string;
  /** Of its input schema, without white space. */
  bytes: number;
  /** `not-strict` is for a tool that a strict target takes only with `strict: false`. */
  verdict: Verdict | "not-strict";
}

export interface Inspection {
  target: string;
  source: Version;
  /** Absent if the tool was left out. */
  fitted?: Version;
  faults: PlacedFinding[];
  changes: PlacedFinding[];
}

export interface Trial {
  /** The prefilled arguments, as the model would write them. */
  example: string;
  syntaxError?: Problem;
  outcome:
    | {
        ok: true;
        name: string;
        arguments: string;
        repairs: Finding[];
        headers: string;
        request?: string;
      }
    | { ok: false; errors: CallError[]; text: string };
}

export type ExportForm = "tools" | "declarations" | "chat-completions";

export interface Exported {
  fileName: string;
  text: string;
}
