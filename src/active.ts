import type { Active } from "./engine/lanes/lanes.ts";

/** The served app's one reference. The library gives each of its proxies a holder of its own. */
export const active: Active = {};
