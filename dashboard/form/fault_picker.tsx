import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { inWords } from "../parts/format.ts";
import type { Fault } from "./fault_card.tsx";
import { findFaults } from "./fault_search.ts";
import { Hint } from "./field.tsx";

export function FaultPicker({ faults, onPick }: { faults: Fault[]; onPick(fault: Fault): void }): VNode {
  const [search, setSearch] = useState("");
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), []);
  const found = findFaults(faults, search);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (found.length > 0) onPick(found[0]);
  };
  return (
    <fieldset class="picker">
      <legend>What should go wrong?</legend>
      <input
        ref={input}
        type="search"
        aria-label="Find a fault"
        placeholder="Find a fault"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="choices">
        {found.map((fault) => (
          <button key={fault.name} type="button" class="card choice" onClick={() => onPick(fault)}>
            <b>{inWords(fault.name)}</b>
            <Hint text={fault.description} />
          </button>
        ))}
      </div>
      {found.length === 0 && <p class="muted">No fault matches.</p>}
    </fieldset>
  );
}
