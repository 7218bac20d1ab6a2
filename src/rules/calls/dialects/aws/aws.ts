import { valueAt } from "../../../../base/json/pointer.ts";
import type { Dialect, Effect, Operation } from "../dialect.ts";
import { effectOfAction, effectOfRest } from "./effects.ts";
import { awsFailures } from "./failures.ts";
import { actionOf, cborActionOf, protocolOf, serviceOf } from "./protocol.ts";

const KEYS = /^(xamzn?)?client(request)?token$/;

export const aws: Dialect = {
  operations(request, content): Operation[] | undefined {
    const action = actionOf(request, content);
    if (!action) return undefined;
    const { name, fields } = action;
    if (fields) {
      // Other sites have an `Action` too. AWS's always comes with the API's version.
      const effect = fields.has("Version") ? effectOfAction(name, content, [...fields.keys()]) : undefined;
      return [{ name, effect }];
    }
    // Each message of an SQS batch has a key of its own.
    const entries = content.text.includes('"Entries"') ? valueAt(content.json, "Entries") : undefined;
    const members = Array.isArray(entries) ? entries.map((_, i) => `/Entries/${i}`) : [];
    const given = name.startsWith("Create") ? Object.keys(content.json ?? {}) : [];
    return [{ name, effect: effectOfAction(name, content, given), arguments: members }];
  },
  effect(asked, path): Effect | undefined {
    const service = serviceOf(asked);
    if (!service) return undefined;
    const name = cborActionOf(path);
    return name ? effectOfAction(name, asked.content, []) : effectOfRest(service, asked.request, path);
  },
  // Elsewhere a client's token is as likely to be its password.
  isKey: (name, asked) => KEYS.test(name) && !!(actionOf(asked.request, asked.content) ?? serviceOf(asked)),
  failures(sample, path) {
    const protocol = protocolOf(sample);
    return protocol && awsFailures(protocol, sample, path);
  },
};
