import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { OpenEntry } from "../../src/base/api.ts";
import { Button } from "../parts/button.tsx";
import { count, duration } from "../parts/format.ts";
import { selected } from "../state/journal.ts";
import { ageOf, openRows, pausedRequests, selectedOpen, unlisted } from "../state/open.ts";
import { release, ReleaseButtons } from "./breakpoint.tsx";
import { State } from "./status.tsx";
import { carried } from "./story.ts";
import { Target } from "./target.tsx";

/** The list gives room back only after this long, or each slow request would move the table under the pointer. */
const SHRINK_MS = 2500;

export function InProgress(): VNode | null {
  const [rows, paused] = [openRows.value, pausedRequests.value];
  const [room, setRoom] = useState(0);
  const isRoomy = rows.length < room;
  if (rows.length > room) setRoom(rows.length);
  useEffect(() => {
    const timer = isRoomy ? setTimeout(() => setRoom(0), SHRINK_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isRoomy]);
  if (rows.length + room === 0) return null;
  return (
    <section class="in-progress" aria-label="In progress" style={{ "--rows": String(room) }}>
      <div class="in-progress-head">
        <h2>In progress</h2>
        <span class="muted">
          {count(rows.length)}
          {unlisted.value > 0 && `, and ${count(unlisted.value)} not listed`}
        </span>
        {paused.length > 1 && (
          <Button look="quiet" icon="play" onClick={() => paused.forEach(({ id }) => release(id))}>
            Let {count(paused.length)} go on
          </Button>
        )}
      </div>
      <ul>{rows.map((entry) => <Row key={entry.id} entry={entry} />)}</ul>
    </section>
  );
}

function Row({ entry }: { entry: OpenEntry }): VNode {
  const { id, method, state, heldBy, fromClient, toClient } = entry;
  const show = (): void => {
    selected.value = undefined;
    selectedOpen.value = entry;
  };
  return (
    <li aria-current={selectedOpen.value?.id === id || undefined}>
      <button type="button" onClick={show}>
        <State entry={entry} />
        <span class="age">
          <Age entry={entry} />
        </span>
        <span class="mono">{method}</span>
        <span class="path mono">
          <Target entry={entry} />
        </span>
        <span class="progress muted">
          {[
            heldBy && `by ${heldBy.rule}${state === "held" ? ` (${heldBy.fault})` : ""}`,
            state !== "paused" && fromClient.bytes > 0 && `↑ ${carried(fromClient)}`,
            (state === "streaming" || toClient.bytes > 0) && `↓ ${carried(toClient)}`,
            state === "upstream" && "for the upstream",
          ].filter(Boolean).join(" · ")}
        </span>
      </button>
      {state === "paused" && <ReleaseButtons entry={entry} />}
    </li>
  );
}

export function Age({ entry }: { entry: { ageMs: number } }): VNode {
  const ms = ageOf(entry);
  return <>{duration(ms < 1000 ? ms : ms - ms % 1000)}</>;
}
