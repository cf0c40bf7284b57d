// Asks the worker whenever the work changes, and holds its answers.

import { batch, computed, effect, signal } from "@preact/signals";
import { proxy, wrap } from "comlink";
import type {
  Analysis,
  Exported,
  ExportForm,
  Inspection,
  Row,
  Subject,
  TargetInfo,
  Trial,
} from "../engine/types";
import type { Engine } from "../engine/worker";
import { exampleArguments } from "../examples";
import { complain } from "./notice";
import { edition, encoding, files, kind, options, view, workspace } from "./store";

const TYPING_PAUSE_MS = 150;

const worker = new Worker(new URL("../engine/worker.ts", import.meta.url), { type: "module" });
const engine = wrap<Engine>(worker);

export const loadedBytes = signal(0);
export const loadFailure = signal<string | undefined>();
/** Empty until the wasm module is loaded. */
export const targets = signal<TargetInfo[]>([]);
export const pendingJobs = signal(0);

export const analysis = signal<Analysis>({ problems: [] });
/** Those of the last good analysis. */
export const rows = signal<Row[]>([]);
export const inspection = signal<Inspection | undefined>();
export const trial = signal<Trial | undefined>();
export const exportForm = signal<ExportForm>("tools");
export const exported = signal<Exported | undefined>();

export const isStale = computed(() => !analysis.value.rows && rows.value.length > 0);

export const tool = computed(() => {
  const chosen = rows.value.find(({ name }) => name === workspace.value.tool);
  return (chosen ?? rows.value[0])?.name;
});

/** Always a built-in one, whatever a link says. */
export const target = computed(
  () => targets.value.find(({ name }) => name === workspace.value.target)?.name ?? "portable",
);

export const typedArguments = computed(
  () =>
    workspace.value.calls.find((it) => it.tool === tool.value && it.target === target.value)?.text,
);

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
    return;
  }
  followSource();
  followChoice();
}

function followSource(): void {
  const namePrefix = computed(() => options.value.namePrefix);
  const analyze = job();
  let askedEdition: number | undefined;
  effect(() => {
    const source = {
      kind: kind.value,
      files: files.value,
      encoding: encoding.value,
      namePrefix: namePrefix.value,
      edition: edition.value,
    };
    const pause = source.edition === askedEdition ? TYPING_PAUSE_MS : 0;
    askedEdition = source.edition;
    const timer = setTimeout(analyze, pause, async () => {
      const answer = await engine.analyze(source);
      batch(() => {
        analysis.value = answer;
        if (answer.rows || !answer.hasEarlier) rows.value = answer.rows ?? [];
      });
    });
    return () => clearTimeout(timer);
  });
}

function followChoice(): void {
  const subject = computed((): Subject | undefined => {
    const hasTools = rows.value.length > 0;
    if (!hasTools || tool.value === undefined) return undefined;
    return { tool: tool.value, target: target.value, options: options.value };
  });
  const [inspect, call, write] = [job(), job(), job()];
  effect(() => {
    const chosen = subject.value;
    inspect(async () => {
      inspection.value = chosen && (await engine.inspect(chosen));
    });
  });
  effect(() => {
    const [chosen, typed] = [subject.value, typedArguments.value];
    if (view.value !== "call") return;
    call(async () => {
      const example = chosen && exampleArguments(files.peek(), chosen.tool);
      trial.value = chosen && (await engine.call(chosen, typed, example));
    });
  });
  effect(() => {
    const [chosen, form] = [subject.value, exportForm.value];
    if (view.value !== "export") return;
    write(async () => {
      exported.value = chosen && (await engine.export(chosen, form));
    });
  });
}

/** Runs one task at a time, and of those that arrive meanwhile only the last. */
function job(): (task: () => Promise<void>) => Promise<void> {
  let next: (() => Promise<void>) | undefined;
  let isRunning = false;
  return async (task) => {
    next = task;
    if (isRunning) return;
    isRunning = true;
    // Leaves the calling effect, which would otherwise depend on all that the task reads.
    await Promise.resolve();
    pendingJobs.value++;
    while (next) {
      const current = next;
      next = undefined;
      await current().catch((error: Error) => complain(error.message));
    }
    isRunning = false;
    pendingJobs.value--;
  };
}
