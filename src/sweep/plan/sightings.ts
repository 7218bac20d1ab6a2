// Which of a clean run's requests may meet a fault: those of the project's own code, in a test that passed.
import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { Observation, TestId } from "../observation.ts";
import { sitesOf } from "./callers.ts";
import type { Sighting } from "./calls.ts";
import { isExchange, testsOf } from "../exchanges.ts";

/** Who made a request. `command` is whatever has no probe and belongs to no test, such as a second suite in Ruby. */
export type Maker = "app" | "test" | "library" | "fixture" | "command";

export function makerOf(record: TrafficRecord): Maker {
  const { origin } = record;
  if (isExchange(record)) return origin?.isFixture ? "fixture" : "app";
  if (!origin || origin.during === null && !origin.isProbed) return "command";
  if (origin.isFixture) return "fixture";
  if (!origin.isProbed || origin.page || sitesOf(record).length > 0) return "app";
  return origin.testSite === null ? "library" : "test";
}

/** Whether it went to a server that a probe found, and that the config does not name. */
function isDiscovered({ service, intercepted }: TrafficRecord): boolean {
  return service === null && intercepted;
}

/** A test's own requests count where the user named their service and nothing else calls it. */
export function sightingsIn({ records, tests }: Pick<Observation, "records" | "tests">): Sighting[] {
  const named = records.filter((record) => !isDiscovered(record));
  const calledBy = (...makers: Maker[]): Set<string | null> =>
    new Set(named.filter((record) => makers.includes(makerOf(record))).map(({ service }) => service));
  const [byApp, inTests] = [calledBy("app", "library"), calledBy("app", "library", "test")];
  const counts = (record: TrafficRecord): boolean => {
    const maker = makerOf(record);
    if (maker === "app" || maker === "fixture") return maker === "app";
    if (isDiscovered(record)) return false;
    return maker === "library" || !(maker === "test" ? byApp : inTests).has(record.service) || tests.length === 0;
  };
  const place = placeOfEach(tests);
  const testsFor = (record: TrafficRecord): readonly TestId[] =>
    isExchange(record) ? testsOf(record) : counts(record) ? [record.origin?.test ?? null] : [];
  return records.flatMap((record) => testsFor(record).map((test) => ({ test, record })))
    .sort((a, b) => (place.get(a.test) ?? -1) - (place.get(b.test) ?? -1));
}

/** By file, and within a file as they ran, since workers run files in any order. */
function placeOfEach(tests: Observation["tests"]): Map<TestId, number> {
  return new Map(tests.toSorted((a, b) => a.file < b.file ? -1 : Number(a.file > b.file)).map(({ id }, i) => [id, i]));
}
