import { useSignal } from "@preact/signals";
import { Coins } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Row, Verdict } from "../engine/types";
import {
  analysed,
  costs,
  counted,
  countsTokens,
  freshnessOf,
  isPartial,
  isStale,
  rows,
  showUsableTools,
  target,
  targets,
  tool,
} from "../state/results";
import { choose } from "../state/store";
import { FreshnessBadge } from "./FreshnessBadge";
import { MoreButton } from "./Paged";
import { keepInView } from "./scrolling";
import { breakable, count, prose, VERDICT_LABELS } from "./words";

/** With more tools than this, a filter is offered. */
const FEW_TOOLS = 6;
/** More rows than this at once would slow the page. */
const PAGE = 300;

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
  const limit = useSignal(PAGE);
  const table = useRef<HTMLTableElement>(null);
  const hasFilter = rows.value.length > FEW_TOOLS;
  const wanted = hasFilter ? filter.value.toLowerCase() : "";
  const matching = rows.value.filter(({ name }) => name.toLowerCase().includes(wanted));
  const chosenRow = matching.findIndex(({ name }) => name === tool.value);
  const shown = matching.slice(0, Math.max(limit.value, chosenRow + 1));
  const column = targets.value.findIndex(({ name }) => name === target.value);
  const refused = rows.value.filter(({ verdicts }) => verdicts[column] === "refused").length;

  useLayoutEffect(() => {
    const cell = table.current?.querySelector("td:has([aria-pressed=true])");
    if (!cell || chosenRow < 0 || column < 0) return;
    if (table.current?.contains(document.activeElement)) {
      cell.querySelector("button")?.focus({ preventScroll: true });
    }
    const corner = table.current?.rows[0]?.cells[0];
    return keepInView(table.current?.parentElement, cell, corner);
  }, [chosenRow, column]);

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose({
      tool: nearest(matching, Math.max(chosenRow, 0) + move[0]).name,
      target: nearest(targets.value, column + move[1]).name,
    });
  }

  return (
    <section class="card overview" aria-labelledby="overview" aria-busy={analysed.isPending.value}>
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
        {!isStale.value && <FreshnessBadge freshness={freshnessOf()} />}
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
        <button
          type="button"
          class="button small"
          aria-pressed={countsTokens.value}
          title="Count what each tool costs, with the tokenizer o200k_base"
          onClick={() => {
            countsTokens.value = !countsTokens.value;
          }}
        >
          <Coins /> Tokens
        </button>
        <ul class="legend">
          {Object.entries(VERDICT_LABELS).map(([verdict, label]) => (
            <li key={verdict}>
              <span class={`mark ${verdict}`} /> {label}
            </li>
          ))}
        </ul>
      </div>
      {countsTokens.value && <TokenTotal />}
      {rows.value.some(({ kind }) => kind === "output") && (
        <p class="grid-note">
          An output's schema is judged by each target's rules for a tool's arguments.
        </p>
      )}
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
                cost={countsTokens.value ? costText(row.name) : undefined}
              />
            ))}
          </tbody>
        </table>
        {matching.length === 0 && <p class="remark">No tool's name has that in it.</p>}
        <MoreButton
          left={matching.length - shown.length}
          noun="tool"
          onClick={() => {
            limit.value = shown.length + PAGE;
          }}
        />
      </div>
    </section>
  );
}

function TokenTotal(): JSX.Element {
  const all = Array.from(costs.value?.values() ?? []);
  const sum = (side: "source" | "fitted"): number =>
    all.reduce((total, cost) => total + (cost[side] ?? 0), 0);
  const error = counted.isPending.value ? undefined : counted.last.value?.error;
  return (
    <p class="grid-note" role="status" aria-label="Tokens">
      {costs.value
        ? `${count(sum("source"), "token")} as they are, and ${sum("fitted").toLocaleString("en")} fitted to ${target.value}.`
        : error
          ? prose(`The tokens could not be counted. ${error}`)
          : "Counting…"}
    </p>
  );
}

function costText(name: string): string {
  const cost = costs.value?.get(name);
  return cost ? `${cost.source} → ${cost.fitted ?? "left out"}` : "…";
}

function StaleNote(): JSX.Element {
  return (
    <p class="stale-note" role="status">
      <span class="mark mangled" />
      <span>
        <strong>Stale.</strong> This is the last good result.
      </span>
      {isPartial.value && (
        <button type="button" class="button" onClick={showUsableTools}>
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
  cost,
}: Row & { tabStop: number; isChosen: boolean; cost?: string }): JSX.Element {
  const columns = targets.value;
  // Each edit brings new rows, nearly all of them equal to the old ones.
  const joined = verdicts.join();
  return useMemo(
    () => (
      <tr class={isChosen ? "chosen" : ""}>
        <th scope="row" onClick={() => choose({ tool: name })}>
          <span>{breakable(name)}</span>
          {cost && <small class="cost">{cost}</small>}
        </th>
        {(joined.split(",") as Verdict[]).map((verdict, index) => (
          <td key={index}>
            <button
              type="button"
              class={`cell ${verdict}`}
              aria-label={`${name} on ${columns[index]?.name}: ${verdict}`}
              aria-pressed={isChosen && index === tabStop}
              tabIndex={index === tabStop ? 0 : -1}
              onClick={() => choose({ tool: name, target: columns[index]?.name })}
            />
          </td>
        ))}
      </tr>
    ),
    [name, joined, tabStop, isChosen, cost, columns],
  );
}

function nearest<T>(list: T[], index: number): T {
  return list[Math.min(Math.max(index, 0), list.length - 1)] as T;
}
