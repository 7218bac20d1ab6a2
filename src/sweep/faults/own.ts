import type { Config } from "../../rules/config/schema.ts";
import type { Form, SweepFault } from "./fault.ts";

/** The faults that a config adds. Each meets a call's first attempt, unless its `when` counts otherwise. */
export function ownFaults({ sweep }: Config): SweepFault[] {
  return Object.entries(sweep?.faults ?? {}).filter(([, { enabled }]) => enabled !== false)
    .map(([name, { name: _, ...rule }]) => ({
      name,
      heading: name.slice(0, 6),
      description: "a fault of your own",
      form: (): Form => ({ words: `it meets "${name}"`, rule }),
    }));
}
