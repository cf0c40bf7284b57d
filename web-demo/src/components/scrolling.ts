/**
 * Scrolls `item` into view in `scroller`, now and when that is resized, until the returned function
 * is called. Unlike `scrollIntoView`, it leaves the page where it is. `corner` is a sticky header
 * that covers the top and the left.
 */
export function keepInView(
  scroller: Element | null | undefined,
  item: Element | null | undefined,
  corner?: Element,
): (() => void) | undefined {
  if (!scroller || !item) return undefined;
  const observer = new ResizeObserver(() => {
    const [outer, inner] = [scroller.getBoundingClientRect(), item.getBoundingClientRect()];
    const [left, top] = [
      outer.left + (corner?.clientWidth ?? 0),
      outer.top + (corner?.clientHeight ?? 0),
    ];
    scroller.scrollLeft += shift(inner.left, inner.right, left, outer.left + scroller.clientWidth);
    scroller.scrollTop += shift(inner.top, inner.bottom, top, outer.top + scroller.clientHeight);
  });
  observer.observe(scroller);
  observer.observe(corner ?? item);
  return () => observer.disconnect();
}

/** How far to scroll so that a span is in the middle of a window, unless it is inside already. */
function shift(start: number, end: number, from: number, to: number): number {
  return start >= from - 1 && end <= to + 1 ? 0 : (start + end - from - to) / 2;
}
