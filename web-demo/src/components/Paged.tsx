import { useSignal } from "@preact/signals";
import type { ComponentChild, JSX } from "preact";
import { count } from "./words";

/** More at once would slow the page. */
const PAGE = 200;

interface Props<T> {
  items: T[];
  noun: string;
  children: (item: T, index: number) => ComponentChild;
}

/** A list that shows its first items, and the rest on request. */
export function Paged<T>({ items, noun, children }: Props<T>): JSX.Element {
  const limit = useSignal(PAGE);
  return (
    <>
      {items.slice(0, limit.value).map(children)}
      <MoreButton
        left={items.length - limit.value}
        noun={noun}
        onClick={() => {
          limit.value *= 2;
        }}
      />
    </>
  );
}

export function MoreButton({
  left,
  noun,
  onClick,
}: {
  left: number;
  noun: string;
  onClick: () => void;
}): JSX.Element | null {
  return left > 0 ? (
    <button type="button" class="button small more" onClick={onClick}>
      Show more ({count(left, noun)} left)
    </button>
  ) : null;
}
