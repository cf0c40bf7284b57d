// One tool before and after fitting, all of them as a file, and what each costs.

import { check, type Finding, type Grade, targets } from "toolshape";
import { inPageTerms } from "./advice";
import { type Entry, fitOutputAsText, indent } from "./exact";
import type { Fitted } from "./fitted";
import { compact, memberText } from "./json";
import { findingsOf, type Session, verdictOf } from "./session";
import { asProblem } from "./source";
import type {
  Costs,
  Exported,
  ExportForm,
  Fitting,
  Inspection,
  Problem,
  Subject,
  Version,
} from "./types";

/** Short values stay on one line, and a line fits one side of the diff. */
const LINE_LENGTH = 56;
const GRAVITY: Grade[] = ["error", "warning", "reversible", "enforced", "exact"];

export function inspect(session: Session, entry: Entry, subject: Subject): Inspection {
  const fitted = session.fitted(subject);
  const faults = session.faultsOf(entry, subject.target);
  const { json, changes } = fittedVersion(fitted, entry);
  const isNotStrict = json !== undefined && isDeclaredNotStrict(fitted, entry, subject.target);
  // The verdict is not assumed: the fitted tool goes through the same check as the source.
  const left = json === undefined ? [] : check(json, fitted.options);
  const version = (tool: string, verdict: Version["verdict"]): Version => ({
    text: compact(tool, LINE_LENGTH),
    bytes: new TextEncoder().encode(memberText(tool, "inputSchema")).length,
    verdict,
  });
  const still = left.map((it) => ({ ...it, message: `after fitting: ${it.message}` }));
  return {
    source: version(entry.json, verdictOf(faults)),
    fitted: json === undefined ? json : version(json, isNotStrict ? "not-strict" : verdictOf(left)),
    faults: faults.map((it) => session.placed(entry, it)),
    changes: [...still, ...changes].toSorted(gravestFirst).map((it) => session.placed(entry, it)),
  };
}

/** An output is fitted by `fitOutput`, which can do no less than be strict. */
function fittedVersion(fitted: Fitted, entry: Entry): { json?: string; changes: Finding[] } {
  const json = fitted.textOf(entry);
  if (entry.kind !== "output" || json === undefined) {
    return { json, changes: findingsOf(entry, fitted.toolset.findings) };
  }
  const { schema, findings } = fitOutputAsText(schemaOf(entry), fitted.options);
  const { name, description } = JSON.parse(json);
  const head = JSON.stringify({ name, description }).slice(0, -1);
  return {
    json: `${head},"inputSchema":${schema}}`,
    changes: findings.map((finding) => ({
      ...finding,
      pointer: `/inputSchema${finding.pointer}`,
    })),
  };
}

export function schemaOf({ json }: Entry): string {
  return memberText(json, "inputSchema") as string;
}

function isDeclaredNotStrict(fitted: Fitted, entry: Entry, target: string): boolean {
  if (entry.kind === "output" || !targets().some((it) => it.name === target && it.strict))
    return false;
  const meta = fitted.toolset.tools[fitted.indexOf(entry) ?? -1]?._meta;
  return (meta as Record<string, unknown> | undefined)?.["toolshape/strict"] === false;
}

/** The text is what `toolshape fit` prints, with `--declarations` or `--chat-completions`. */
export function exportAs(
  session: Session,
  entry: Entry,
  subject: Subject,
  form: ExportForm,
): Exported {
  const fitted = session.fitted(subject);
  if (form === "output") {
    const text = `${indent(fitOutputAsText(schemaOf(entry), fitted.options).schema)}\n`;
    return { fileName: `schema.${subject.target}.json`, text, remarks: [] };
  }
  const { text, toolset } = fitted;
  const tools = form === "tools" ? text.tools : text.declarations(form === "chat-completions");
  const cursor = session.tools.nextCursor;
  const page = cursor === undefined ? "" : `,"nextCursor":${JSON.stringify(cursor)}`;
  const unfitted = Array.from(session.entries).flatMap(([name, entry]): Problem[] => {
    if (fitted.indexOf(entry) !== undefined) return [];
    const reason = findingsOf(entry, toolset.findings).find(({ grade }) => grade === "error");
    const message = `\`${name}\` is left out: ${inPageTerms(reason?.message ?? "")}`;
    return [
      { severity: "error", message, place: session.tools.placeIn(entry, reason?.pointer ?? "") },
    ];
  });
  const disagreements = toolset.findings.filter(({ code }) => code === "target-disagrees");
  return {
    fileName: `${form === "tools" ? "tools" : "declarations"}.${subject.target}.json`,
    text: `${indent(`{"tools":${tools}${page}}`)}\n`,
    remarks: [...session.leftOut, ...unfitted, ...disagreements.map((it) => asProblem(it))],
  };
}

export async function costs(session: Session, fitting: Fitting): Promise<Costs> {
  const { toolTokens } = await import("toolshape/tokens");
  const fitted = session.fitted(fitting);
  const tokensOf = (json: string): number => toolTokens(JSON.parse(json));
  return new Map(
    Array.from(session.entries, ([name, entry]) => {
      const json =
        entry.kind === "output" ? fittedVersion(fitted, entry).json : fitted.textOf(entry);
      return [name, { source: tokensOf(entry.json), fitted: json ? tokensOf(json) : undefined }];
    }),
  );
}

function gravestFirst(a: Finding, b: Finding): number {
  return GRAVITY.indexOf(a.grade) - GRAVITY.indexOf(b.grade);
}
