import { check, type Finding } from "toolshape";
import { prefixOrLength, type SourceFile } from "../state/workspace";
import type { Entry } from "./exact";
import { Fitted } from "./fitted";
import { asProblem, startOf, type Tools } from "./source";
import type { Fitting, PlacedFinding, Problem, Row, Source, Verdict } from "./types";

/** One usable source, checked against every target, and fitted for the one that is asked about. */
export class Session {
  readonly tools: Tools;
  /** By the name of its row. */
  readonly entries = new Map<string, Entry>();
  readonly rows: Row[];
  readonly problems: Problem[];
  /** Those of the problems that cost a tool its row. */
  readonly leftOut: Problem[];
  /** By target, then by the tool's name. */
  readonly #faults: Map<string, Map<string, Finding[]>>;
  #fitted: { key: string; fitted: Fitted } | undefined;

  constructor(tools: Tools, source: Source, targetNames: string[]) {
    this.tools = tools;
    const unusable = tools.entries.flatMap((entry) => this.#admit(entry) ?? []);
    this.problems = [...tools.problems, ...unusable];
    this.leftOut = [...tools.problems.filter(({ severity }) => severity === "error"), ...unusable];

    const namePrefix = prefixOrLength(source.namePrefix);
    this.#faults = new Map(
      targetNames.map((target) => [
        target,
        Map.groupBy(check(tools.bare, { target, namePrefix }), ({ tool }) => tool),
      ]),
    );
    this.rows = Array.from(this.entries, ([name, entry]) => ({
      name,
      kind: entry.kind,
      verdicts: targetNames.map((target) => verdictOf(this.faultsOf(entry, target))),
    }));

    const [first] = source.files as [SourceFile];
    if (tools.nextCursor !== undefined) {
      const message =
        "The list has more pages, which were not checked. Paste all its tools as one list.";
      const place = { file: first.name, path: ["nextCursor"] };
      this.problems.push({ severity: "warning", message, place });
    }
    if (this.rows.length === 0 && !this.problems.some(({ severity }) => severity === "error")) {
      const place = startOf(first);
      this.problems.push({ severity: "error", message: "The source has no tools.", place });
    }
  }

  faultsOf(entry: Entry, target: string): Finding[] {
    return findingsOf(entry, this.#faults.get(target)?.get(entry.name) ?? []);
  }

  placed(entry: Entry, finding: Finding): PlacedFinding {
    const { message } = asProblem(finding);
    return { ...finding, message, place: this.tools.placeIn(entry, finding.pointer) };
  }

  /** @throws If the target does not take these options. */
  fitted({ target, options }: Fitting): Fitted {
    const chosen = { target, ...options, namePrefix: prefixOrLength(options.namePrefix) };
    const key = JSON.stringify(chosen);
    if (this.#fitted?.key !== key)
      this.#fitted = { key, fitted: new Fitted(this.tools.input, chosen) };
    return this.#fitted.fitted;
  }

  /** Gives the entry a row, or says why it has none. */
  #admit(entry: Entry): Problem | undefined {
    const { name, server, fault } = entry;
    const rowName = server === undefined ? name : `${server}/${name}`;
    if (fault) {
      const subject = name && `\`${name}\` is left out: \`${fault.pointer.slice(1)}\` `;
      const place = this.tools.placeIn(entry, misspeltMember(entry) ?? fault.pointer);
      return asProblem({ ...fault, message: subject + fault.message }, place);
    }
    if (this.entries.has(rowName)) {
      const message = `\`${name}\` is left out: an earlier tool has this name; give each its own`;
      return { severity: "error", message, place: this.tools.placeIn(entry, "/name") };
    }
    this.entries.set(rowName, entry);
    return undefined;
  }
}

/** Findings name a tool's server only in their message. */
export function findingsOf({ name, server }: Entry, findings: Finding[]): Finding[] {
  const prefix = server === undefined ? "" : `server \`${server}\`: `;
  return findings.filter(({ tool, message }) => tool === name && message.startsWith(prefix));
}

export function verdictOf(findings: Finding[]): Verdict {
  if (findings.some(({ grade }) => grade === "error")) return "refused";
  return findings.length > 0 ? "mangled" : "fine";
}

/** The pointer to what was meant as the missing `name` or `inputSchema`, if that is plain to see. */
function misspeltMember({ name, json, fault }: Entry): string | undefined {
  if (fault?.code !== "tool-invalid") return undefined;
  const [, stray] = /`([^`/~]+)`/.exec(fault.message) ?? [];
  const isLikeName = (key: string): boolean => key.length < 7 && /^(?=.*n)(?=.*m)\w+$/i.test(key);
  const key = name ? stray : Object.keys(JSON.parse(json) ?? {}).find(isLikeName);
  return key && `/${key}`;
}
