import compact from "json-stringify-pretty-compact";
import {
  check,
  type Finding,
  type FitOptions,
  fit,
  type Grade,
  type Tool,
  type Toolset,
  ToolshapeError,
  targets,
} from "toolshape";
import { asProblem, type Tools } from "./source";
import type {
  Exported,
  ExportForm,
  Inspection,
  PlacedFinding,
  Problem,
  Row,
  Source,
  Subject,
  Verdict,
  Version,
} from "./types";

/** Short values stay on one line, and a line fits one side of the diff. */
const LINE_LENGTH = 56;
const GRAVITY: Grade[] = ["error", "warning", "reversible", "enforced", "exact"];

/** One usable source, checked against every target, and fitted for the one that is asked about. */
export class Session {
  readonly tools: Tools;
  readonly edition: number;
  readonly rows: Row[];
  readonly problems: Problem[];
  /** By target, then by tool. */
  readonly #faults: Map<string, Map<string, Finding[]>>;
  #fitted: { key: string; toolset: Toolset } | undefined;

  constructor(tools: Tools, { edition, namePrefix }: Source, targetNames: string[]) {
    this.tools = tools;
    this.edition = edition;
    this.#faults = new Map(
      targetNames.map((target) => [
        target,
        Map.groupBy(check(tools.bare, { target, namePrefix }), ({ tool }) => tool),
      ]),
    );
    this.rows = Array.from(tools.byName.keys(), (name) => ({
      name,
      verdicts: targetNames.map((target) => verdictOf(this.#faults.get(target)?.get(name) ?? [])),
    }));
    this.problems = [...tools.problems, ...this.#entriesThatAreNoTools()];
    if (this.rows.length === 0 && this.problems.length === 0) {
      this.problems.push({ severity: "error", message: "The source has no tools." });
    }
  }

  get errorCount(): number {
    return this.problems.filter(({ severity }) => severity === "error").length;
  }

  toolset(subject: Subject): Toolset {
    const options = fitOptions(subject);
    const key = JSON.stringify(options);
    if (this.#fitted?.key !== key) this.#fitted = { key, toolset: fit(this.tools.input, options) };
    return this.#fitted.toolset;
  }

  /** The tool's place among the fitted ones, or -1 if it was left out. */
  indexOf(subject: Subject): number {
    const toolset = this.toolset(subject);
    try {
      const advertised = toolset.express(subject.tool, {}).name;
      return toolset.tools.findIndex(({ name }) => name === advertised);
    } catch (error) {
      if (error instanceof ToolshapeError && error.kind === "unknown-tool") return -1;
      throw error;
    }
  }

  inspect(subject: Subject): Inspection | undefined {
    const source = this.tools.byName.get(subject.tool);
    if (!source) return undefined;
    const faults = this.#faults.get(subject.target)?.get(subject.tool) ?? [];
    const changes = this.toolset(subject).findings.filter(({ tool }) => tool === subject.tool);
    const placed = (it: Finding): PlacedFinding => ({ ...it, place: this.tools.placeOf(it) });
    return {
      target: subject.target,
      source: version(source, verdictOf(faults)),
      fitted: this.#fittedVersion(subject),
      faults: faults.map(placed),
      changes: changes.toSorted(gravestFirst).map(placed),
    };
  }

  export(subject: Subject, form: ExportForm): Exported {
    const toolset = this.toolset(subject);
    const value =
      form === "tools"
        ? { tools: toolset.tools }
        : toolset.declarations({ chatCompletions: form === "chat-completions" });
    const fileName = `${form === "tools" ? "tools" : "declarations"}.${subject.target}.json`;
    return { fileName, text: `${JSON.stringify(value, null, 2)}\n` };
  }

  /** Its verdict is not assumed: the fitted tool goes through the same check as the source. */
  #fittedVersion(subject: Subject): Version | undefined {
    const [toolset, index] = [this.toolset(subject), this.indexOf(subject)];
    const tool = toolset.tools[index];
    if (!tool) return undefined;
    const isStrictTarget = targets().some(({ name, strict }) => name === subject.target && strict);
    if (isStrictTarget && toolset.declarations()[index]?.strict === false) {
      return version(tool, "not-strict");
    }
    return version(tool, verdictOf(check(tool, fitOptions(subject))));
  }

  /** Every target reports these alike, and they have no row to be shown in. */
  #entriesThatAreNoTools(): Problem[] {
    const [byTool = []] = this.#faults.values();
    return Array.from(byTool)
      .filter(([name]) => !this.tools.byName.has(name))
      .flatMap(([name, findings]) =>
        findings.map((it) => {
          const subject = name && `\`${name}\`: \`${it.pointer.slice(1)}\` `;
          return asProblem({ ...it, message: subject + it.message });
        }),
      );
  }
}

function fitOptions({ target, options }: Subject): FitOptions {
  return { target, ...options };
}

function gravestFirst(a: Finding, b: Finding): number {
  return GRAVITY.indexOf(a.grade) - GRAVITY.indexOf(b.grade);
}

function verdictOf(findings: Finding[]): Verdict {
  if (findings.some(({ grade }) => grade === "error")) return "refused";
  return findings.length > 0 ? "mangled" : "fine";
}

function version(tool: Tool, verdict: Version["verdict"]): Version {
  return {
    name: tool.name,
    text: compact(tool, { maxLength: LINE_LENGTH }),
    bytes: new TextEncoder().encode(JSON.stringify(tool.inputSchema)).length,
    verdict,
  };
}
