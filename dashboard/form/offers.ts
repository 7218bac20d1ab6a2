// What a rule's form offers, by whether the rule names a TCP service. What is already written stays, to be mended.
import { faultsOf } from "../config/outline.ts";
import type { Schema } from "../config/schema.ts";
import { asList, isValues, type Values, withMember } from "../config/values.ts";
import { catalog, serviceNames, tcpServices } from "../state/proxy.ts";
import type { Fault } from "./fault_card.tsx";

interface Offers {
  tcpService?: string;
  when: Schema;
  known: Fault[];
  /** Those that can be added. */
  offered: Fault[];
}

export function offersFor(rule: Values): Offers {
  const { faults, when: all, tcpConditions } = catalog.value!;
  const tcpService = asList(conditionsOf(rule).service).map(String).find((name) => tcpServices.value.includes(name));
  const when = only(all, rule.when, (key) => tcpService ? tcpConditions.includes(key) : key !== "bytes");
  const properties = when.properties!;
  properties.service = { ...properties.service, "x-choices": ["target", ...serviceNames.value] };
  if (tcpService) properties.body = { type: "string", description: "The message contains this text, and has no TLS" };
  const known = faults.map((fault) =>
    tcpService && fault.onTcp?.without
      ? { ...fault, schema: only(fault.schema, rule[fault.name], (key) => !fault.onTcp!.without!.includes(key)) }
      : fault
  );
  const offered = known.filter(({ name, onTcp }) => !faultsOf(rule).includes(name) && (!tcpService || onTcp));
  return { tcpService, when, known, offered };
}

/** The rule for one TCP service, or with no name for HTTP. */
export function withService(rule: Values, name: string): Values {
  const when = withMember(conditionsOf(rule), "service", name || undefined);
  return withMember(rule, "when", Object.keys(when).length > 0 ? when : undefined);
}

function conditionsOf({ when }: Values): Values {
  return isValues(when) ? when : {};
}

function only(schema: Schema, written: unknown, applies: (key: string) => boolean): Schema & Values {
  const kept = Object.entries(schema.properties!).filter(([key]) => applies(key) || key in Object(written));
  return { ...schema, properties: Object.fromEntries(kept) };
}
