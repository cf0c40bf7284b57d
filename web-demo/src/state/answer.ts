// An answer is kept with its question, so that the page can always tell whether it still holds.

import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";

export interface Answer<Question, Value> {
  question: Question;
  value?: Value;
  /** Why there is no value. */
  error?: string;
}

export interface Asked<Question, Value> {
  /** The last answer that came. */
  last: ReadonlySignal<Answer<Question, Value> | undefined>;
  /** Whether there is a question that it does not answer. */
  isPending: ReadonlySignal<boolean>;
}

/**
 * Follows a question, which is `undefined` while nobody wants the answer. One is asked at a time,
 * and of those that arise meanwhile only the last. `pauseMs` lets typing go on first.
 */
export function follow<Question, Value>(
  ask: () => Question | undefined,
  answer: (question: Question) => Promise<Value>,
  pauseMs: (question: Question, last?: Question) => number = () => 0,
): Asked<Question, Value> {
  const question = computed(ask);
  const last = signal<Answer<Question, Value> | undefined>();
  const isRunning = signal(false);
  const isPending = computed(
    () => question.value !== undefined && question.value !== last.value?.question,
  );

  async function run(question: Question): Promise<void> {
    isRunning.value = true;
    last.value = await answer(question).then(
      (value) => ({ question, value }),
      (error: Error) => ({ question, error: error.message }),
    );
    isRunning.value = false;
  }

  effect(() => {
    const asked = question.value;
    if (asked === undefined || !isPending.value || isRunning.value) return;
    const timer = setTimeout(run, pauseMs(asked, last.peek()?.question), asked);
    return () => clearTimeout(timer);
  });
  return { last, isPending };
}
