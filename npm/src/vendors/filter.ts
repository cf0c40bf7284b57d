// The core's filter for vendors' wire formats, as `fitFetch` and the middleware share it.

import type { ExchangeHandle, VendorFilterHandle } from "../../wasm/toolshape.js";
import { engine, type Wasm } from "../engine.js";
import { ToolshapeError } from "../error.js";
import type { RefusalReport } from "../filter.js";
import { post } from "../inbox.js";
import { plainOptions } from "../json.js";
import { demand } from "../option-names.js";
import type { Finding } from "../types.js";
import type { VendorOptions } from "./options.js";

/** `Ending` in `core/src/vendors/exchange.rs`. */
interface Ending {
  rest: string;
  next: "done" | "retry" | "refuse";
  refusals: RefusalReport[];
}

type Hooks = Pick<VendorOptions, "onFinding" | "onRefusal">;

export class VendorFilter {
  readonly #open: (wasm: Wasm) => VendorFilterHandle;
  readonly #hooks: Hooks;
  #handle: VendorFilterHandle;
  #instance: number;

  constructor(options: VendorOptions<string>) {
    const { retries, holdAll = false, onFinding = warnOfError, onRefusal, ...rest } = options;
    const isCount = retries === undefined || (retries === retries >>> 0 && retries <= 100);
    demand(isCount, "retries", "a whole number up to 100");
    demand(typeof holdAll === "boolean", "holdAll", "true or false");
    const [plain, byRequest] = [plainOptions(rest), rest.target === undefined];
    this.#open = (wasm) => new wasm.VendorFilterHandle(plain, byRequest, retries, holdAll);
    this.#hooks = { onFinding, onRefusal };
    this.#handle = engine.enter(this.#open);
    this.#instance = engine.instanceNumber;
  }

  watches(url: string): boolean {
    return engine.enter((wasm) => wasm.vendor_watches(url));
  }

  /** Gives nothing for a request that passes as it is. An exchange must be closed. */
  request(url: string, body: string): Exchange | undefined {
    // After a trap the filter starts anew.
    if (this.#instance !== engine.instanceNumber) {
      this.#handle = engine.enter(this.#open);
      this.#instance = engine.instanceNumber;
    }
    const handle = engine.enter((wasm) => this.#handle.request(url, post(wasm, body)));
    return handle && new Exchange(handle, this.#hooks);
  }
}

export class Exchange {
  readonly #instance = engine.instanceNumber;
  readonly #hooks: Hooks;
  #handle: ExchangeHandle | undefined;

  constructor(handle: ExchangeHandle, hooks: Hooks) {
    this.#handle = handle;
    this.#hooks = hooks;
  }

  /** The body to send: at first, and after each ending that says to retry. */
  request(): string {
    this.#report();
    return this.#ask((handle) => handle.request());
  }

  push(bytes: Uint8Array): string {
    const text = this.#ask((handle) => handle.push(bytes));
    // A client may stop reading at the last event, and so never reach `end`.
    if (text !== "") this.#report();
    return text;
  }

  end(): Ending {
    const ending: Ending = JSON.parse(this.#ask((handle) => handle.end()));
    this.#report();
    for (const refusal of ending.refusals) this.#hooks.onRefusal?.(refusal);
    return ending;
  }

  close(): void {
    if (this.#instance === engine.instanceNumber) this.#handle?.free();
    this.#handle = undefined;
  }

  #report(): void {
    const findings = this.#ask((handle) => handle.take_findings());
    for (const finding of JSON.parse(findings ?? "[]")) this.#hooks.onFinding?.(finding);
  }

  #ask<T>(method: (handle: ExchangeHandle) => T): T {
    const handle = this.#handle;
    if (handle && this.#instance === engine.instanceNumber) {
      return engine.enter(() => method(handle));
    }
    const message = "toolshape no longer holds this request; send it again";
    throw new ToolshapeError("internal", message);
  }
}

function warnOfError({ grade, tool, pointer, message }: Finding): void {
  if (grade === "error") console.warn(`toolshape left out \`${tool}\`: ${pointer}: ${message}`);
}
