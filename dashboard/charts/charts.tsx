import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { count, duration, timeOfDay } from "../parts/format.ts";
import { series } from "../state/journal.ts";
import { type Kind, KINDS } from "../traffic/kind.ts";
import { BINS, Plot, type Scales } from "./plot.tsx";
import { Bin, KEPT_SECONDS } from "./series.ts";

const REDRAW_MS = 500;
const PERCENTILES = { p50: 0.5, p95: 0.95, p99: 0.99 };
const MINUTES = [1, 5, KEPT_SECONDS / 60];

const minutes = signal(1);

export function Charts(): VNode {
  const [now, setNow] = useState(Date.now());
  const [pointed, onPoint] = useState<number>();
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), REDRAW_MS);
    return () => clearInterval(timer);
  }, []);
  const binSeconds = minutes.value * 60 / BINS;
  const { start, bins, whole, times } = useMemo(() => {
    // The proxy's clock may be ahead of this one.
    const last = Math.floor(Math.max(now / 1000, series.newest) / binSeconds);
    const start = (last + 1 - BINS) * binSeconds;
    const bins = series.bins(start, binSeconds, BINS);
    const times = Object.values(PERCENTILES).map((share) => bins.map((bin) => bin.percentile(share)));
    return { start, bins, times, whole: bins.reduce((sum, bin) => sum.absorb(bin), new Bin()) };
  }, [now, binSeconds]);
  const shared = { span: { start, binSeconds }, pointed, onPoint };
  const read = pointed === undefined ? whole : bins[pointed];
  const kinds = Object.keys(KINDS) as Kind[];
  return (
    <section class="charts" aria-label="Charts">
      <div class="chart">
        <div class="chart-head">
          <h2>Requests a second</h2>
          {pointed !== undefined && <span class="muted">at {timeOfDay((start + pointed * binSeconds) * 1000)}</span>}
        </div>
        <Plot
          {...shared}
          label="Requests a second, by outcome"
          peak={Math.max(...bins.map(({ total }) => total)) / binSeconds}
          format={count}
          draw={(scales) =>
            kinds.map((kind, i) => (
              <path key={kind} class={`bars ${kind}`} d={bars(bins, kinds, i, binSeconds, scales)} />
            ))}
        />
        <ul class="legend">
          {kinds.filter((kind) => kind !== "left" || whole.counts.left > 0).map((kind) => (
            <li key={kind} class={`key ${kind}`}>
              {KINDS[kind]} <b>{count(read.counts[kind])}</b>
            </li>
          ))}
        </ul>
      </div>
      <div class="chart">
        <div class="chart-head">
          <h2>Latency</h2>
          <select aria-label="Time span" value={minutes.value} onChange={(e) => minutes.value = +e.currentTarget.value}>
            {MINUTES.map((n) => <option key={n} value={n}>Last {n} min</option>)}
          </select>
        </div>
        <Plot
          {...shared}
          label="Latency percentiles over time"
          peak={Math.max(...times.at(-1)!.map((ms) => ms ?? 0))}
          format={duration}
          draw={(scales) =>
            Object.keys(PERCENTILES).map((name, i) => (
              <path key={name} class={`curve ${name}`} d={curve(times[i], scales)} />
            ))
              .reverse()}
        />
        <ul class="legend">
          {Object.entries(PERCENTILES).map(([name, share]) => (
            <li key={name} class={`key ${name}`}>
              {name} <b>{read.total > 0 ? duration(read.percentile(share)!) : "–"}</b>
            </li>
          ))}
        </ul>
      </div>
    </section>
  );
}

/** One layer of the stacked bars. */
function bars(bins: Bin[], kinds: Kind[], layer: number, binSeconds: number, { x, y }: Scales): string {
  return bins.map(({ counts }, i) => {
    const own = counts[kinds[layer]];
    const below = kinds.slice(0, layer).reduce((sum, kind) => sum + counts[kind], 0);
    return own
      ? `M${x(i + 0.1)} ${y(below / binSeconds)}V${y((below + own) / binSeconds)}H${x(i + 0.9)}V${
        y(below / binSeconds)
      }z`
      : "";
  }).join("");
}

/** It breaks where there was no traffic, and a lone point becomes a short dash. */
function curve(values: (number | undefined)[], { x, y }: Scales): string {
  return values.map((value, i) => {
    if (value === undefined) return "";
    const reach = values[i - 1] === undefined
      ? `M${x(i + 0.2)} ${y(value)}H${x(i + 0.5)}`
      : `L${x(i + 0.5)} ${y(value)}`;
    return values[i + 1] === undefined ? `${reach}H${x(i + 0.8)}` : reach;
  }).join("");
}
