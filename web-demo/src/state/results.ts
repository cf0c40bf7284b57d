// What the page asks the worker, and how far each answer can be trusted.

import { computed, effect, signal } from "@preact/signals";
import { proxy, wrap } from "comlink";
import type {
  Analysis,
  ExportForm,
  Problem,
  Row,
  Source,
  Subject,
  TargetInfo,
} from "../engine/types";
import type { Engine } from "../engine/worker";
import { exampleOf } from "../examples";
import { type Asked, follow } from "./answer";
import {
  choice,
  encoding,
  files,
  kind,
  openFile,
  options,
  view,
  work,
  workspace,
  workspaceId,
} from "./store";
import type { Start } from "./workspace";

const TYPING_PAUSE_MS = 150;

const worker = new Worker(new URL("../engine/worker.ts", import.meta.url), { type: "module" });
const engine = wrap<Engine>(worker);

export const loadedBytes = signal(0);
export const loadFailure = signal<string | undefined>();
/** Empty until the wasm module is loaded. */
export const targets = signal<TargetInfo[]>([]);
export const exportForm = signal<ExportForm>("tools");
export const countsTokens = signal(false);

export async function startEngine(): Promise<void> {
  worker.addEventListener("error", () => {
    loadFailure.value = "its script could not be run";
  });
  try {
    const onProgress = (bytes: number): void => {
      loadedBytes.value = bytes;
    };
    targets.value = await engine.load(proxy(onProgress));
  } catch (error) {
    loadFailure.value = (error as Error).message;
  }
}

// The source.

/** An analysis whose tools the detail can be asked about. */
interface Usable {
  workspace: string;
  source: Source;
  analysis: Analysis;
}

const lastUsable = signal<Usable | undefined>();
const namePrefix = computed(() => options.value.namePrefix);

export const analysed = follow(
  () => {
    if (targets.value.length === 0) return undefined;
    const source = { kind: kind.value, files: files.value, encoding: encoding.value };
    return { workspace: workspaceId.value, source: { ...source, namePrefix: namePrefix.value } };
  },
  async ({ workspace, source }) => {
    const before = lastUsable.peek();
    const analysis = await engine.analyze(source, before?.analysis.id);
    const latest = { workspace, source, analysis };
    const isHeldBack = before?.workspace === workspace && hasLostTools(before.analysis, analysis);
    if (analysis.rows.length > 0 && !isHeldBack) lastUsable.value = latest;
    return latest;
  },
  ({ workspace }, last) => (workspace === last?.workspace ? TYPING_PAUSE_MS : 0),
);

/** A half-typed operation is only left out, but its tool should not vanish at each key. */
function hasLostTools(before: Analysis, after: Analysis): boolean {
  const errors = ({ problems }: Analysis): number =>
    problems.filter(({ severity }) => severity === "error").length;
  return errors(after) > errors(before) && after.rows.length < before.rows.length;
}

/** The last answer about this workspace. Another's is never shown. */
const latest = computed(() => {
  const answer = analysed.last.value;
  return answer?.question.workspace === workspaceId.value ? answer : undefined;
});
const shown = computed(() =>
  lastUsable.value?.workspace === workspaceId.value ? lastUsable.value : undefined,
);

export const rows = computed((): Row[] => shown.value?.analysis.rows ?? []);
export const problems = computed((): Problem[] => {
  const { value, error } = latest.value ?? {};
  return error === undefined
    ? (value?.analysis.problems ?? [])
    : [{ severity: "error", message: error }];
});
/** The tools on show are from before the source broke. */
export const isStale = computed(
  () =>
    !analysed.isPending.value && shown.value !== undefined && shown.value !== latest.value?.value,
);
/** Whether some tools of the broken source are usable. */
export const isPartial = computed(() => Boolean(latest.value?.value?.analysis.rows.length));

export function showUsableTools(): void {
  // The worker keeps only the analysis that it was told of, and the newest.
  if (!analysed.isPending.value) lastUsable.value = latest.value?.value;
}

// The chosen tool.

export const row = computed(
  () => rows.value.find(({ name }) => name === choice.value.tool) ?? rows.value[0],
);
export const tool = computed(() => row.value?.name);
/** Always a built-in one, whatever a link says. */
export const target = computed(
  () => targets.value.find(({ name }) => name === choice.value.target)?.name ?? "portable",
);
export const typedCall = computed(
  () => work.value.calls.find((it) => it.tool === tool.value && it.target === target.value)?.text,
);
export const typedReply = computed(
  () => work.value.replies.find((it) => it.tool === tool.value)?.text,
);
/** The forms that Export has for the chosen tool and target. */
export const exportForms = computed((): ExportForm[] => {
  const hasChatForm = targets.value.some((it) => it.name === target.value && it.hasChatForm);
  return [
    "tools",
    "declarations",
    ...(hasChatForm ? (["chat-completions"] as const) : []),
    ...(row.value?.kind === "output" ? (["output"] as const) : []),
  ];
});
export const shownForm = computed(() =>
  exportForms.value.includes(exportForm.value) ? exportForm.value : "declarations",
);

const fitting = computed(() => {
  const [workspace, analysis] = [shown.value?.workspace, shown.value?.analysis.id];
  if (workspace === undefined || analysis === undefined) return undefined;
  return { workspace, analysis, target: target.value, options: options.value };
});

function subjectOf(wanted: typeof view.value): Subject | undefined {
  if (view.value !== wanted || !fitting.value || tool.value === undefined) return undefined;
  return { ...fitting.value, tool: tool.value };
}

function withDraft(subject: Subject | undefined, typed: string | undefined) {
  if (!subject) return undefined;
  return { ...subject, typed, example: exampleOf(shown.value?.source.files ?? [], subject.tool) };
}

export const inspected = follow(
  () => subjectOf("schema"),
  (subject) => engine.inspect(subject),
);
export const called = follow(
  () => withDraft(subjectOf("call"), typedCall.value),
  ({ typed, example, ...subject }) => engine.call(subject, typed, example?.call),
);
export const replied = follow(
  () => withDraft(subjectOf("result"), typedReply.value),
  ({ typed, example, ...subject }) => engine.result(subject, typed, example?.reply),
);
export const exported = follow(
  () => {
    const subject = subjectOf("export");
    return subject && { ...subject, form: shownForm.value };
  },
  ({ form, ...subject }) => engine.export(subject, form),
);
export const counted = follow(
  () => (countsTokens.value ? fitting.value : undefined),
  (question) => engine.tokens(question),
);

/** Only while they are those of the tools and the target on show. */
export const costs = computed(() =>
  countsTokens.value && fitting.value && !counted.isPending.value
    ? counted.last.value?.value
    : undefined,
);

export type Freshness = "current" | "updating" | "stale";

/** Whether what is shown follows from the source, and from the choice that `asked` is about. */
export function freshnessOf(asked?: Pick<Asked<unknown, unknown>, "isPending">): Freshness {
  if (analysed.isPending.value || asked?.isPending.value) return "updating";
  return isStale.value ? "stale" : "current";
}

/** The last answer, if it is about the tool and the target that are chosen now. */
export function aboutChoice<Question extends Subject, Value>({
  last,
}: Asked<Question, Value>): typeof last.value {
  const question = last.value?.question;
  const isSame =
    question?.workspace === workspaceId.value &&
    question.tool === tool.value &&
    question.target === target.value;
  return isSame ? last.value : undefined;
}

/**
 * As much of the workspace as the page shows, which is known only once the worker has answered.
 * Of all that was typed for tools, that is one call or one reply at most.
 */
export function whenShown(): Promise<Start> {
  return new Promise((resolve) => {
    effect(function () {
      const isLoaded = targets.value.length > 0;
      const isPending = [analysed, called, replied].some((it) => it.isPending.value);
      if (isLoaded ? isPending : !loadFailure.value) return;
      // A stale tool is of a source that has been replaced.
      const shownTool = isStale.value ? undefined : tool.value;
      const hasCall = view.value === "call" && aboutChoice(called)?.value;
      const hasReply =
        view.value === "result" && row.value?.kind !== "output" && aboutChoice(replied)?.value;
      const { calls, replies } = work.value;
      resolve({
        name: workspace.value.name,
        work: {
          ...work.value,
          calls: calls.filter(
            (it) => hasCall && it.tool === shownTool && it.target === target.value,
          ),
          replies: replies.filter((it) => hasReply && it.tool === shownTool),
        },
        choice: {
          file: openFile.value.name,
          tool: shownTool ?? "",
          target: isLoaded ? target.value : choice.value.target,
          view: view.value,
        },
      });
      this.dispose();
    });
  });
}
