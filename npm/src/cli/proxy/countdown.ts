/** A timer that counts only while it is not paused. */
export class Countdown {
  readonly #milliseconds: number;
  readonly #onExpiry: () => void;
  /** Undefined before the start and after the expiry. */
  #remaining: number | undefined;
  #isPaused = false;
  #running: { timer: NodeJS.Timeout; since: number } | undefined;

  constructor(milliseconds: number, onExpiry: () => void) {
    this.#milliseconds = milliseconds;
    this.#onExpiry = onExpiry;
  }

  start(): void {
    this.#change(() => {
      this.#remaining ??= this.#milliseconds;
    });
  }

  /** Gives a countdown that has started its whole time again. */
  refresh(): void {
    this.#change(() => {
      if (this.#remaining !== undefined) this.#remaining = this.#milliseconds;
    });
  }

  setPaused(isPaused: boolean): void {
    this.#change(() => {
      this.#isPaused = isPaused;
    });
  }

  #change(change: () => void): void {
    if (this.#running !== undefined && this.#remaining !== undefined) {
      clearTimeout(this.#running.timer);
      this.#remaining -= performance.now() - this.#running.since;
    }
    this.#running = undefined;
    change();
    if (this.#isPaused || this.#remaining === undefined) return;
    if (this.#remaining <= 0) {
      this.#expire();
    } else {
      const timer = setTimeout(() => this.#expire(), this.#remaining);
      this.#running = { timer, since: performance.now() };
    }
  }

  #expire(): void {
    this.#remaining = undefined;
    this.#onExpiry();
  }
}
