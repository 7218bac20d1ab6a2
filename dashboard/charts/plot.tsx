import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import { timeOfDay } from "../parts/format.ts";
import { useSize } from "../parts/use_size.ts";
import { history } from "../state/proxy.ts";

export const BINS = 60;

const MARGIN = { left: 50, right: 6, top: 16, bottom: 18 };
const LABEL_WIDTH = 26;

export interface Span {
  /** In seconds since the epoch. */
  start: number;
  binSeconds: number;
}

export interface Scales {
  x(bin: number): number;
  y(value: number): number;
}

interface Props {
  label: string;
  span: Span;
  peak: number;
  format(value: number): string;
  pointed: number | undefined;
  onPoint(bin: number | undefined): void;
  draw(scales: Scales): ComponentChildren;
}

/** The axes, version marks and pointer that the charts share. */
export function Plot({ label, span: { start, binSeconds }, peak, format, pointed, onPoint, draw }: Props): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(frame);
  const top = roundedUp(peak);
  const binWidth = (width - MARGIN.left - MARGIN.right) / BINS;
  const x = (bin: number): number => MARGIN.left + bin * binWidth;
  const y = (value: number): number => MARGIN.top + (1 - value / top) * (height - MARGIN.top - MARGIN.bottom);
  const marks = (history.value?.versions ?? [])
    .map(({ version, at }) => ({ version, bin: (Date.parse(at) / 1000 - start) / binSeconds }))
    .filter(({ bin }) => bin >= 0 && bin <= BINS);
  // Of marks that crowd together, the newest has the label.
  const labelled = new Set<number>();
  let free = Infinity;
  for (const { version, bin } of marks.toReversed()) {
    if (x(bin) > free) continue;
    labelled.add(version);
    free = x(bin) - LABEL_WIDTH;
  }
  const point = (event: PointerEvent): void => {
    const bin = Math.floor((event.clientX - frame.current!.getBoundingClientRect().left - MARGIN.left) / binWidth);
    onPoint(bin >= 0 && bin < BINS ? bin : undefined);
  };
  return (
    <div class="plot" ref={frame} onPointerMove={point} onPointerLeave={() => onPoint(undefined)}>
      {binWidth > 0 && (
        <svg width={width} height={height} role="img" aria-label={label}>
          {[0, top / 2, top].map((value) => (
            <g key={value}>
              <path class="rule" d={`M${x(0)} ${y(value)}H${x(BINS)}`} />
              <text x={x(0) - 6} y={y(value) + 4} text-anchor="end">{format(value)}</text>
            </g>
          ))}
          {["start", "middle", "end"].map((anchor, i) => (
            <text key={anchor} x={x(i * BINS / 2)} y={height - 3} text-anchor={anchor}>
              {timeOfDay((start + i * BINS / 2 * binSeconds) * 1000)}
            </text>
          ))}
          {pointed !== undefined && (
            <rect class="pointed" x={x(pointed)} y={y(top)} width={binWidth} height={y(0) - y(top)} />
          )}
          {draw({ x, y })}
          {marks.map(({ version, bin }) => (
            <g key={version} class="version-mark">
              <path d={`M${x(bin)} 4V${y(0)}`} />
              {labelled.has(version) && <text x={x(bin) - 3} y={11} text-anchor="end">v{version}</text>}
            </g>
          ))}
        </svg>
      )}
    </div>
  );
}

/** The next figure whose half is round too. */
function roundedUp(peak: number): number {
  const unit = 10 ** Math.floor(Math.log10(peak || 1));
  return unit * [1, 2, 3, 4, 6, 8, 10].find((factor) => factor * unit >= peak * 0.999)!;
}
