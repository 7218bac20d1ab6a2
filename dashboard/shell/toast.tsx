import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Button } from "../parts/button.tsx";
import { attempt, notice } from "../state/notice.ts";

const SHOWN_MS = 7000;

const dismiss = (): void => void (notice.value = undefined);

export function Toast(): VNode {
  const shown = notice.value;
  const region = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!shown || shown.isError) return;
    const timer = setInterval(() => region.current?.matches(":hover, :focus-within") || dismiss(), SHOWN_MS);
    return () => clearInterval(timer);
  }, [shown]);
  const undo = (): void => {
    dismiss();
    void attempt(() => shown?.undo?.());
  };
  return (
    <div class="toasts" role="status" ref={region}>
      {shown && (
        <div class={`toast ${shown.isError ? "is-error" : ""}`}>
          <p>{shown.text}</p>
          {shown.undo && <Button onClick={undo}>Undo</Button>}
          <Button icon="close" look="quiet" label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
