const DRIFT_MS = 1000;

let origin = performance.timeOrigin;

/**
 * A `performance.now()` reading in ms since the epoch, given the reading `now`. That clock stands still while a laptop
 * sleeps, so it is set again whenever it has drifted from the real one.
 */
export function wallClock(reading = performance.now(), now = reading): number {
  if (Math.abs(Date.now() - origin - now) > DRIFT_MS) origin = Date.now() - now;
  return origin + reading;
}

export function isoTime(ms: number): string {
  return new Date(ms).toISOString();
}
