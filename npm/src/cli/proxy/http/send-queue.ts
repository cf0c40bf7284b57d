/** Ends a turn. Calling it again does nothing. */
export type EndTurn = () => void;

/** Gives one sender at a time its turn, lowest position first. */
export class SendQueue {
  readonly #waiting: { position: number; begin(): void }[] = [];
  #isTaken = false;

  /** A message that must be sent again keeps its position, and so goes before later ones. */
  turn(position: number): Promise<EndTurn> {
    return new Promise((resolve) => {
      let isOver = false;
      const end = (): void => {
        if (isOver) return;
        isOver = true;
        this.#isTaken = false;
        this.#next();
      };
      const place = this.#waiting.findLastIndex((it) => it.position <= position) + 1;
      this.#waiting.splice(place, 0, { position, begin: () => resolve(end) });
      this.#next();
    });
  }

  #next(): void {
    if (this.#isTaken || this.#waiting.length === 0) return;
    this.#isTaken = true;
    this.#waiting.shift()?.begin();
  }
}
