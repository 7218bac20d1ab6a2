// A TCP service has no endpoints, and no probe tells of its calls. So each test that uses one is tried at its two ends.
import { groupBy } from "../base/group_by.ts";
import { TCP } from "../base/shared/tcp_url.ts";
import type { TrafficRecord } from "../engine/journal/record.ts";
import type { TestId } from "./observation.ts";

export type End = "first" | "last";

export function isExchange({ protocol }: TrafficRecord): boolean {
  return protocol === TCP;
}

/** A goodbye gets no answer, and nothing waits for one. */
export function isAnswered({ requestBytes, responseBytes }: TrafficRecord): boolean {
  return requestBytes! > 0 && responseBytes! > 0;
}

/** The tests in whose body it may have come. Of those that ran side by side, only a run of each by itself can tell. */
export function testsOf({ origin }: TrafficRecord): readonly TestId[] {
  return origin?.isFixture ? [] : origin?.among ?? [origin?.test ?? null];
}

/** Tells each exchange how its connection began. `records` are in order of arrival. */
export function noteConnections(records: readonly TrafficRecord[]): void {
  for (const own of groupBy(records.filter(isExchange), ({ connection }) => connection).values()) {
    const isFixtures = own[0].origin?.isFixture ?? false;
    const opener = own.find(({ requestBytes }) => requestBytes! > 0);
    for (const record of own) record.session = { isFixtures, isOpening: record === opener };
  }
}
