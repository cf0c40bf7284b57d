import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Row, Verdict } from "../engine/types";
import { analysis, isStale, rows, target, targets, tool } from "../state/results";
import { edition, update } from "../state/store";
import { count, VERDICT_LABELS } from "./words";

/** With more tools than this, a filter is offered. */
const FEW_TOOLS = 6;
/** More rows than this would slow the page, and the filter reaches the others. */
const MAX_ROWS = 300;

const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** Every tool against every target. It is one tab stop, and the arrow keys move within it. */
export function Grid(): JSX.Element {
  const filter = useSignal("");
  const table = useRef<HTMLTableElement>(null);
  const hasFilter = rows.value.length > FEW_TOOLS;
  const wanted = hasFilter ? filter.value.toLowerCase() : "";
  const matching = rows.value.filter(({ name }) => name.toLowerCase().includes(wanted));
  const shown = matching.slice(0, MAX_ROWS);
  const chosenRow = shown.findIndex(({ name }) => name === tool.value);
  const column = targets.value.findIndex(({ name }) => name === target.value);
  const refused = rows.value.filter(({ verdicts }) => verdicts[column] === "refused").length;

  useLayoutEffect(() => {
    const cell = table.current?.rows[chosenRow + 1]?.cells[column + 1];
    if (!cell || chosenRow < 0) return;
    if (table.current?.contains(document.activeElement)) cell.querySelector("button")?.focus();
    else scrollWithin(table.current?.parentElement as HTMLElement, cell);
  }, [chosenRow, column]);

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    update({
      tool: nearest(shown, Math.max(chosenRow, 0) + move[0]).name,
      target: nearest(targets.value, column + move[1]).name,
    });
  }

  return (
    <section class="card overview" aria-labelledby="overview">
      <div class="bar">
        <h2 id="overview">Your tools as they are</h2>
        {isStale.value ? (
          <StaleNote />
        ) : (
          <p class="summary">
            {target.value} refuses {refused === 0 ? "none" : refused} of{" "}
            {count(rows.value.length, "tool")}
          </p>
        )}
        <span class="spacer" />
        {hasFilter && (
          <input
            type="search"
            aria-label="Filter the tools"
            placeholder="Filter"
            value={filter.value}
            onInput={({ currentTarget }) => {
              filter.value = currentTarget.value;
            }}
          />
        )}
        <ul class="legend">
          {Object.entries(VERDICT_LABELS).map(([verdict, label]) => (
            <li key={verdict}>
              <span class={`mark ${verdict}`} /> {label}
            </li>
          ))}
        </ul>
      </div>
      <div class="grid-scroller">
        {/* biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA builds grids on tables. */}
        <table role="grid" aria-labelledby="overview" ref={table} onKeyDown={onKeyDown}>
          <thead>
            <tr>
              <th scope="col">Tool</th>
              {targets.value.map(({ name, summary }) => (
                <th
                  key={name}
                  scope="col"
                  class={name === target.value ? "chosen" : ""}
                  title={summary.replaceAll("`", "")}
                >
                  {name.split(/(?<=-)/).map((part) => (
                    <span key={part}>{part}</span>
                  ))}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, index) => (
              <GridRow
                key={row.name}
                {...row}
                tabStop={index === Math.max(chosenRow, 0) ? column : -1}
                isChosen={index === chosenRow}
              />
            ))}
          </tbody>
        </table>
        {matching.length === 0 && <p class="remark">No tool's name has that in it.</p>}
        {matching.length > MAX_ROWS && (
          <p class="remark">
            Use the filter to reach the other {count(matching.length - MAX_ROWS, "tool")}.
          </p>
        )}
      </div>
    </section>
  );
}

function StaleNote(): JSX.Element {
  return (
    <p class="stale-note" role="status">
      <span class="mark mangled" />
      <span>
        <strong>Stale.</strong> This is the last good result.
      </span>
      {analysis.value.isPartial && (
        <button type="button" class="button" onClick={() => edition.value++}>
          Show the usable tools
        </button>
      )}
    </p>
  );
}

function GridRow({
  name,
  verdicts,
  tabStop,
  isChosen,
}: Row & { tabStop: number; isChosen: boolean }): JSX.Element {
  const columns = targets.value;
  // Each edit brings new rows, nearly all of them equal to the old ones.
  const joined = verdicts.join();
  return useMemo(
    () => (
      <tr class={isChosen ? "chosen" : ""}>
        <th scope="row" title={name} onClick={() => update({ tool: name })}>
          <span>{name}</span>
        </th>
        {(joined.split(",") as Verdict[]).map((verdict, index) => (
          <td key={index}>
            <button
              type="button"
              class={`cell ${verdict}`}
              aria-label={`${name} on ${columns[index]?.name}: ${verdict}`}
              aria-pressed={isChosen && index === tabStop}
              tabIndex={index === tabStop ? 0 : -1}
              onClick={() => update({ tool: name, target: columns[index]?.name })}
            />
          </td>
        ))}
      </tr>
    ),
    [name, joined, tabStop, isChosen, columns],
  );
}

function nearest<T>(list: T[], index: number): T {
  return list[Math.min(Math.max(index, 0), list.length - 1)] as T;
}

/** Unlike `scrollIntoView`, it leaves the page where it is. */
function scrollWithin(scroller: HTMLElement, cell: HTMLElement): void {
  const [outer, inner] = [scroller.getBoundingClientRect(), cell.getBoundingClientRect()];
  if (inner.right > outer.right) scroller.scrollLeft += inner.right - outer.right + inner.width / 2;
  if (inner.bottom > outer.bottom || inner.top < outer.top) {
    scroller.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}
