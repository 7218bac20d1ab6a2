import { hash } from "../../base/hash.ts";
import type { SweptCall } from "./calls.ts";

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

/** By the call's own name, and not by its place in the plan, so that jobs agree even if one of them lost a flaky test. */
export function isInShard({ endpoint, number }: SweptCall, { index, count }: Shard): boolean {
  return hash(`${endpoint.id}@${number}`) % count === index - 1;
}
