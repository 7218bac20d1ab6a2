import type { Config } from "../../rules/config/schema.ts";
import type { Form, SweepFault } from "./fault.ts";
import { TARGET } from "../../rules/conditions/service.ts";

/** The faults that a config adds. Each meets a call's first attempt, unless its `when` counts otherwise. */
export function ownFaults({ sweep }: Config): SweepFault[] {
  return Object.entries(sweep?.faults ?? {}).filter(([, { enabled }]) => enabled !== false)
    .map(([name, { name: _, ...rule }]) => ({
      name,
      heading: name.slice(0, 6),
      description: "a fault of your own",
      form: ({ sample: { service } }): Form | undefined =>
        rule.when?.service?.includes(service ?? TARGET) === false ? undefined : { words: `it meets "${name}"`, rule },
      onTcp: (service): Form | undefined =>
        rule.when?.service?.includes(service) ? { words: `it meets "${name}" at`, rule } : undefined,
    }));
}
