import type { Snapshot } from "./engine/lanes/snapshot.ts";

/** Holds the default rules that are in force. A reload swaps `current`; a request reads it once, on arrival. */
export interface Active {
  current?: Snapshot;
}

/** The served app's one reference. The library gives each of its proxies a holder of its own. */
export const active: Active = {};
