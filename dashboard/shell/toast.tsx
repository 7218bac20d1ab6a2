import { effect } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Button } from "../parts/button.tsx";
import { connection } from "../state/connection.ts";
import { draft } from "../state/draft.ts";
import { forgetError, notice } from "../state/notice.ts";
import { lane, tab } from "../state/place.ts";
import { undo } from "../state/undo.ts";

const SHOWN_MS = 7000;

const dismiss = (): void => void (notice.value = undefined);

/** An error goes when the user moves on, or when its cause may have. */
export function expireErrors(): void {
  effect(() => {
    tab.value, lane.value, draft.value;
    forgetError();
  });
  effect(() => {
    if (connection.value === "live") forgetError();
  });
}

/** It has a row of its own, so that it covers nothing. */
export function Toast(): VNode {
  // Once something else has changed the rules or the draft, what it says of them is no longer so.
  const shown = notice.value?.step?.canUndo() === false ? undefined : notice.value;
  useEffect(() => {
    if (!shown && notice.value?.step?.canUndo() === false) dismiss();
  });
  const region = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!shown || shown.isError) return;
    const timer = setInterval(() => region.current?.matches(":hover, :focus-within") || dismiss(), SHOWN_MS);
    return () => clearInterval(timer);
  }, [shown]);
  const step = shown?.step;
  return (
    <div class="toasts" role="status" ref={region}>
      {shown && (
        <div class={`toast ${shown.isError ? "is-error" : ""}`}>
          <p>{shown.text}</p>
          {step && <Button repeats="undo" onClick={() => undo(step)}>Undo</Button>}
          <Button icon="close" look="quiet" label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
