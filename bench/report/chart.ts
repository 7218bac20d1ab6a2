import { isChaosEdge } from "../servers/contenders.ts";
import { figure, type Table } from "../table.ts";
import { format } from "./format.ts";

const [WIDTH, LEFT, RIGHT, TOP, ROW] = [720, 130, 630, 68, 28];

/** The chart brings its own background, so it is readable even where the page's theme is not the system's. */
const STYLE = `
  svg { font: 13px system-ui, sans-serif; --page: #fff; --ink: #1f2328; --grid: #d8dee4; --ours: #0969da; --other: #8c959f }
  @media (prefers-color-scheme: dark) { svg { --page: #0d1117; --ink: #e6edf3; --grid: #30363d; --ours: #4493f8; --other: #6e7681 } }
  text { fill: var(--ink) } .title { font-size: 15px; font-weight: 600 } .faint { opacity: .7 }
  .page { fill: var(--page); stroke: var(--grid) } .grid { stroke: var(--grid) } .line { stroke: var(--ink); fill: none }
  .ours { fill: var(--ours) } .other { fill: var(--other) }`;

/** Horizontal bars of one figure, or a box plot. */
export function chart(scenario: string, table: Table): string {
  const isBox = table.chart === "box";
  const key = isBox ? "p99" : table.chart!;
  const names = Object.keys(table.rows);
  const ticks = axisTicks(Math.max(0, ...names.map((name) => figure(table, name, key)).filter(Number.isFinite)));
  const x = (value: number): number => Math.round(LEFT + Math.max(0, value) / ticks.at(-1)! * (RIGHT - LEFT));
  const bottom = TOP + names.length * ROW;

  const rows = names.map((name, index) => {
    const y = TOP + (index + 0.5) * ROW;
    const at = (key: string): number => x(figure(table, name, key));
    const bar = (from: number, to: number): string =>
      `<rect class="${isChaosEdge(name) ? "ours" : "other"}" x="${from}" y="${y - 9}" ` +
      `width="${Math.max(1, to - from)}" height="18" rx="2"/>`;
    const label = text(LEFT - 10, y + 4, name, 'text-anchor="end"');
    if (!Number.isFinite(figure(table, name, key))) return label + text(LEFT + 6, y + 4, "failed", 'class="faint"');
    const shape = isBox
      ? bar(at("p25"), at("p75")) + `<path class="line" d="M${at("p1")} ${y - 5}v10m0 -5H${at("p25")}` +
        `M${at("p50")} ${y - 9}v18M${at("p75")} ${y}H${at("p99")}m0 -5v10"/>`
      : bar(LEFT, at(key));
    const value = isBox ? `median ${format(figure(table, name, "p50"))}` : format(figure(table, name, key));
    return label + shape + text(at(key) + 6, y + 4, table.rows[name].failure ? `${value} (failed)` : value);
  });
  const unit = isBox ? "ms; boxes from p25 to p75, whiskers from p1 to p99" : table.columns[key];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 36}" ` +
    `viewBox="0 0 ${WIDTH} ${bottom + 36}" role="img">`,
    `<title>${escape(`${scenario}: ${table.title}`)}</title><style>${STYLE}</style>`,
    `<rect class="page" x=".5" y=".5" width="${WIDTH - 1}" height="${bottom + 35}" rx="6"/>`,
    text(20, 28, scenario, 'class="title"'),
    text(20, 48, `${table.title} · ${unit}`, 'class="faint"'),
    ...ticks.map((tick) =>
      `<path class="grid" d="M${x(tick)} ${TOP}V${bottom}"/>` +
      text(x(tick), bottom + 18, tick.toLocaleString("en"), 'class="faint" text-anchor="middle"')
    ),
    ...rows,
    "</svg>",
  ].join("\n");
}

/** Round values from zero to the first one that is not below `highest`. */
export function axisTicks(highest: number): number[] {
  if (highest <= 0) return [0, 1];
  const power = 10 ** Math.floor(Math.log10(highest / 6));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((step) => step * 6 >= highest)!;
  return Array.from({ length: Math.ceil(highest / step) + 1 }, (_, index) => index * step);
}

function text(x: number, y: number, content: string, attributes = ""): string {
  return `<text x="${x}" y="${y}" ${attributes}>${escape(content)}</text>`;
}

function escape(content: string): string {
  return content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
