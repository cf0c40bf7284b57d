// The link between a JavaScript toolset and its state in wasm. `wasm/src/store.rs` has the reasons.

import { engine, type Wasm } from "./engine.js";
import { post, postList } from "./inbox.js";
import type { Finding } from "./types.js";

let lastId = 0;

/** Only frees memory sooner, so a runtime without finalizers loses nothing. */
const releaser =
  typeof FinalizationRegistry === "function"
    ? new FinalizationRegistry<number>((id) => engine.enter((wasm) => wasm.toolset_release(id)))
    : undefined;

/** Keeps what is needed to fit a toolset again, after it was dropped or the instance replaced. */
export class Handle {
  readonly #id = ++lastId;
  readonly #input: string | string[];
  readonly #options: unknown;
  #isRegistered = false;

  /** `input` is JSON text, or that of each tool in a list. */
  constructor(input: string | string[], options: unknown) {
    this.#input = input;
    this.#options = options;
  }

  /** Returns the tools to advertise, as JSON text. */
  fit(): string {
    return engine.enter((wasm) => wasm.fit(this.#id, this.#post(wasm), this.#options));
  }

  /** Returns JSON text. */
  declarations(options: unknown): string {
    return this.ask((wasm, id) => wasm.toolset_declarations(id, options));
  }

  findings(): Finding[] {
    return JSON.parse(this.ask((wasm, id) => wasm.toolset_findings(id)));
  }

  /** `method` answers `undefined` if wasm does not hold the toolset. */
  ask<T>(method: (wasm: Wasm, id: number) => T | undefined): T {
    return engine.enter((wasm) => method(wasm, this.#id) ?? this.#refitAndAsk(wasm, method));
  }

  #post(wasm: Wasm): number {
    return typeof this.#input === "string" ? post(wasm, this.#input) : postList(wasm, this.#input);
  }

  #refitAndAsk<T>(wasm: Wasm, method: (wasm: Wasm, id: number) => T | undefined): T {
    wasm.refit(this.#id, this.#post(wasm), this.#options);
    // Not sooner, because registrations pile up for as long as a synchronous loop runs.
    if (!this.#isRegistered) releaser?.register(this, this.#id);
    this.#isRegistered = true;
    return method(wasm, this.#id) as T;
  }
}
