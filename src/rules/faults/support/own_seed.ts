import { seed } from "../../schema/values.ts";
import type { FaultContext } from "../fault.ts";

export const ownSeed = seed().optional()
  .describe("Draws one fixed sequence for this rule, the same as the Node chaos-proxy's, whatever the top-level seed");

const INCREMENT = 0x6d2b79f5;

/** Draws from the rule's own mulberry32 stream if it has a seed, else from the run's. */
export function drawsFor(own: string | number | undefined): (ctx: FaultContext) => number {
  if (own === undefined) return (ctx) => ctx.random();
  let state = (typeof own === "number" ? Math.floor(own) >>> 0 : fnv1a(own)) || INCREMENT;
  return () => {
    state = (state + INCREMENT) | 0;
    let mixed = Math.imul(state ^ state >>> 15, state | 1);
    mixed ^= mixed + Math.imul(mixed ^ mixed >>> 7, mixed | 61);
    return ((mixed ^ mixed >>> 14) >>> 0) / 2 ** 32;
  };
}

function fnv1a(text: string): number {
  return text.split("").reduce((hash, unit) => Math.imul(hash ^ unit.charCodeAt(0), 0x01000193), 0x811c9dc5);
}
