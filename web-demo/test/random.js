/** Picks from lists, the same way for the same seed. */
export function picker(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return (list) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return list[Math.floor((state / 2 ** 32) * list.length)];
  };
}

/** Each piece of text that a walk enters is a mark such as `mark17x`. */
export function marksIn(value) {
  return JSON.stringify(value).match(/mark\d+x/g) ?? [];
}
