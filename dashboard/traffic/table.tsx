import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Entry } from "../../src/base/api.ts";
import { Button } from "../parts/button.tsx";
import { duration, timeOfDay } from "../parts/format.ts";
import { useSize } from "../parts/use_size.ts";
import { rows, selected } from "../state/journal.ts";
import { kindOf } from "./kind.ts";
import { sourceOf } from "./source.ts";
import { Status } from "./status.tsx";
import { Target } from "./target.tsx";

const SPARE_ROWS = 6;
const COLUMNS = { at: "Started", method: "Method", path: "Path", code: "Status", took: "Time", faults: "Faults" };

/** The row at the top edge. It is named by id, since older rows are evicted from above it. */
interface Anchor {
  id: number;
  offset: number;
}

/** Renders only the rows in view, and follows new ones while it is scrolled to the end. */
export function Table(): VNode {
  const all = rows.value;
  const chosen = selected.value;
  const grid = useRef<HTMLDivElement>(null);
  const head = useRef<HTMLDivElement>(null);
  const placed = useRef(0);
  const [anchor, setAnchor] = useState<Anchor>();
  // The heading is as high as a row, which the style sheet decides.
  const rowHeight = useSize(head).height || 30;
  const height = Math.max(0, useSize(grid).height - rowHeight);
  const end = Math.max(0, all.length * rowHeight - height);
  const top = anchor ? Math.min(end, indexFrom(all, anchor.id) * rowHeight + anchor.offset) : end;
  const first = Math.max(0, Math.floor(top / rowHeight) - SPARE_ROWS);
  const visible = all.slice(first, Math.ceil((top + height) / rowHeight) + SPARE_ROWS);

  useLayoutEffect(() => {
    // Setting it for no reason would cut short a scroll that is under way.
    if (Math.abs(placed.current - top) >= 1) grid.current!.scrollTop = top;
    placed.current = top;
  });

  const holdAt = (y: number): void => setAnchor({ id: all[Math.floor(y / rowHeight)].id, offset: y % rowHeight });

  const onScroll = (): void => {
    const y = Math.max(0, grid.current!.scrollTop);
    if (Math.abs(y - placed.current) < 1) return;
    placed.current = y;
    // A table that has just grown taller is scrolled by the browser, before `end` knows of it.
    const { scrollHeight, clientHeight } = grid.current!;
    if (y >= Math.min(end, scrollHeight - clientHeight) - 2) setAnchor(undefined);
    else holdAt(y);
  };

  const open = (index: number): void => {
    const at = Math.max(0, Math.min(all.length - 1, index));
    selected.value = all[at];
    holdAt(Math.max(0, Math.min(at * rowHeight, Math.max(top, (at + 1) * rowHeight - height))));
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const page = Math.max(1, Math.floor(height / rowHeight));
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      Home: -Infinity,
      End: Infinity,
      Enter: 0,
    };
    const step = steps[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const lastInView = Math.min(all.length, Math.floor((top + height) / rowHeight)) - 1;
    open(chosen ? indexFrom(all, chosen.id) + step : Number.isFinite(step) ? lastInView : step);
  };

  return (
    <div class="table-frame">
      <div
        ref={grid}
        class="table"
        role="grid"
        aria-label="Requests"
        aria-rowcount={all.length + 1}
        aria-activedescendant={chosen && visible.some(({ id }) => id === chosen.id)
          ? `request-${chosen.id}`
          : undefined}
        tabIndex={0}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
      >
        <div ref={head} class="row heading" role="row" aria-rowindex={1}>
          {Object.entries(COLUMNS).map(([key, name]) => <span key={key} role="columnheader" class={key}>{name}</span>)}
        </div>
        <div role="rowgroup" style={{ height: `${all.length * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}>
          {visible.map((entry, i) => (
            <Row key={entry.id} entry={entry} index={first + i} isChosen={entry.id === chosen?.id} open={open} />
          ))}
        </div>
      </div>
      {anchor && top < end && (
        <div class="follow">
          <Button icon="down" onClick={() => setAnchor(undefined)}>Follow the newest</Button>
        </div>
      )}
    </div>
  );
}

/** The position of the first entry whose id is at least `id`. */
function indexFrom(entries: readonly Entry[], id: number): number {
  const index = entries.findIndex((entry) => entry.id >= id);
  return index === -1 ? entries.length : index;
}

interface RowProps {
  entry: Entry;
  index: number;
  isChosen: boolean;
  open(index: number): void;
}

function Row({ entry, index, isChosen, open }: RowProps): VNode {
  return (
    <div
      id={`request-${entry.id}`}
      class={`row ${kindOf(entry)}`}
      role="row"
      aria-rowindex={index + 2}
      aria-selected={isChosen}
      // Under heavy traffic the row is gone before the button comes up. A finger may only be starting to scroll.
      onPointerDown={(event) => event.pointerType === "mouse" && event.button === 0 && open(index)}
      onClick={() => open(index)}
    >
      <span role="gridcell" class="at">{timeOfDay(entry.at)}</span>
      <span role="gridcell" class="method">{entry.method}</span>
      <span role="gridcell" class="path">
        <Target entry={entry} />
      </span>
      <span role="gridcell" class="code">
        <Status entry={entry} />
      </span>
      <span role="gridcell" class="took">{entry.websocket?.open ? "open" : duration(entry.durationMs)}</span>
      <span role="gridcell" class="faults">
        {sourceOf(entry) && <span class="badge plain" title={`A ${sourceOf(entry)} answered`}>{sourceOf(entry)}</span>}
        {entry.faults.map(({ fault, rule, detail, skipped }, i) =>
          !skipped && <span key={i} class="badge" title={`${rule}: ${detail}`}>{fault}</span>
        )}
      </span>
    </div>
  );
}
