import * as z from "zod";
import * as api from "../src/base/api.ts";
import { ConfigError } from "../src/rules/config/error.ts";
import { readConfigValue } from "../src/rules/config/read.ts";
import { listRules, type PlacedRule } from "../src/rules/config/rule_list.ts";
import { reason } from "../src/base/reason.ts";
import { Refused } from "../src/net/http/refused.ts";
import type { Instance } from "../src/instance.ts";
import type { ChosenFault, Exchange } from "../src/engine/proxy/exchange.ts";
import { laneQuery, snapshotOf } from "./lane_id.ts";
import { count, idInPath } from "./query.ts";
import { type Ctx, json, type Route, route } from "./route.ts";
import { readJson } from "./upload.ts";
import { TCP } from "../src/base/shared/tcp_url.ts";
import { unfitFault } from "../src/rules/config/tcp_rules.ts";

const params = { id: z.int() };
const choice = z.record(z.string(), z.unknown(), "expected a map")
  .describe('`{}` to go on, or one fault as a rule would have it, such as `{"fail": {"status": 500}}`');

export const openRoutes: Route[] = [
  route({
    method: "GET",
    path: "/open",
    summary: "This instance's requests, streams, WebSockets and TCP connections that have not ended",
    query: laneQuery.extend({
      limit: count.optional().describe("At most this many; streams and WebSockets are left out first"),
    }),
    gives: json(api.openPage),
    handle: (c, instance, { lane, limit }) => c.json(instance.openPage(snapshotOf(instance, lane).info.lane, limit)),
  }),
  route({
    method: "GET",
    path: "/open/{id}",
    summary: "One of them, with its headers and its bodies so far",
    params,
    gives: json(api.openDetail),
    handle: async (c, instance) => c.json(await instance.open.detail(exchangeOf(c, instance))),
  }),
  route({
    method: "POST",
    path: "/open/{id}/release",
    summary: "Let a paused request go on, or give it a fault",
    params,
    body: choice,
    gives: json(api.done),
    async handle(c, instance) {
      if (instance.store.kind !== "memory") {
        throw new Refused(409, "a release needs the instance that holds the request, so it cannot work with a store");
      }
      const chosen = readFault(await readJson(c, choice), instance);
      const { id, pause, link, delivery } = exchangeOf(c, instance);
      const [unfit] = chosen && link.protocol === TCP ? unfitFault(chosen, delivery.service!, []) : [];
      if (unfit) throw new Refused(400, unfit.message);
      if (!pause) throw new Refused(409, `request ${id} is not paused`);
      if (pause.reply && chosen?.fault.actsOnRequest?.(chosen.options)) {
        throw new Refused(
          409,
          `${chosen.fault.name} would act on the request, which the upstream has already answered`,
        );
      }
      pause.release(chosen && create(chosen));
      return c.json({ ok: true });
    },
  }),
];

function exchangeOf(c: Ctx, { open }: Instance): Exchange {
  const id = idInPath(c);
  const exchange = open.get(id);
  if (!exchange) throw new Refused(404, `request ${id} is not open: it has ended, or this instance never had it`);
  return exchange;
}

type GivenFault = PlacedRule["faults"][number];

/** Read as the one rule of a config, so that it has a config's spellings, errors and guards. */
function readFault(given: object, { policy }: Instance): GivenFault | undefined {
  const keys = Object.keys(given);
  if (keys.length === 0) return undefined;
  if (keys.length > 1) throw new Refused(400, `expected {} or one fault; received ${keys.join(", ")}`);
  try {
    const { config } = readConfigValue({ global: [given] }, { lane: true, objections: policy.toUntrusted });
    return listRules(config)[0].faults[0];
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    throw new ConfigError(error.issues.map((issue) => ({ ...issue, path: issue.path.replace(/^global\[0\]\.?/, "") })));
  }
}

function create({ fault, options }: GivenFault): ChosenFault {
  try {
    return { name: fault.name, step: fault.create(options) };
  } catch (error) {
    throw new ConfigError([{ path: fault.name, message: reason(error) }]);
  }
}
