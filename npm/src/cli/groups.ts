// Lists that are gathered by a key.

export type Group<T> = [T, ...T[]];

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, Group<T>> {
  const groups = new Map<K, Group<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first item of each list, then the second of each, and so on. */
export function inTurns<T>(lists: Iterable<T[]>): T[] {
  return Array.from(lists, (list) => list.map((item, turn) => ({ item, turn })))
    .flat()
    .sort((left, right) => left.turn - right.turn)
    .map(({ item }) => item);
}
