import { join } from "node:path";
import type { Language } from "./language.ts";

export const node: Language = ({ folder }, env) => {
  const probe = join(folder, "node/probe.cjs");
  return {
    NODE_OPTIONS: [env.NODE_OPTIONS, "--require", JSON.stringify(probe)].filter(Boolean).join(" "),
    BUN_OPTIONS: [env.BUN_OPTIONS, JSON.stringify(`--preload=${probe}`)].filter(Boolean).join(" "),
  };
};
