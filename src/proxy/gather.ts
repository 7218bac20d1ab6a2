import { setTimeout as sleep } from "node:timers/promises";
import { Cut } from "../http/failures.ts";
import type { Reply } from "../http/message.ts";
import type { Exchange } from "./exchange.ts";

/** The latest, after a request's arrival, that its injected failure is sent for this reason. */
const GATHER_MS = 30;

/** With no new connection for this long, a burst of them is over. */
const QUIET_MS = 4;

/**
 * Lets calls that were sent together all arrive before a fault fails the first. A failure can be injected faster than a
 * client writes its next request, which would then look like a retry, and the verdict would blame a client that did
 * nothing wrong. A lost write is held for the whole time; any other failure only on a new connection, while more
 * of those keep coming.
 */
export async function gather(exchange: Exchange, outcome: Reply | Cut): Promise<void> {
  const { link, request: { method }, reachedUpstream } = exchange;
  const left = (): number => exchange.arrived + GATHER_MS - performance.now();
  const isLost = reachedUpstream && (outcome instanceof Cut || outcome.source === "fault");
  if (isLost && (method === "POST" || method === "PATCH") && left() > 0) return await exchange.sleep(left());
  if (link.connectedAt === undefined) return;
  for (let seen; seen !== link.connectionsSoFar() && left() > 0;) {
    seen = link.connectionsSoFar();
    await sleep(QUIET_MS);
  }
}
