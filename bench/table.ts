import { median, medianRatio } from "./statistics.ts";

export type Figures = Record<string, number>;

export interface Row {
  /** Each figure, as measured in each round. */
  rounds: Record<string, number[]>;
  failure?: string;
}

export interface Table {
  /** Unique in the suite; it names the chart's file. */
  id: string;
  title: string;
  /** The heading of each figure. */
  columns: Record<string, string>;
  /** The figure that is also given as a ratio to Caddy's and to each rival's. */
  compare?: string;
  /** The figure to draw as bars, or `box` for a box plot of `p1`, `p25`, `p50`, `p75` and `p99`. */
  chart?: string;
  rows: Record<string, Row>;
}

export function newTable(layout: Omit<Table, "rows">): Table {
  return { ...layout, rows: {} };
}

export function addRound(table: Table, name: string, figures: Figures): void {
  const { rounds } = table.rows[name] ??= { rounds: {} };
  for (const [key, value] of Object.entries(figures)) (rounds[key] ??= []).push(value);
}

/** Runs one contender's step, unless it has already failed. An error becomes its failure, and the run goes on. */
export async function attempt(tables: Table | Table[], name: string, step: () => Promise<unknown>): Promise<void> {
  const rows = [tables].flat().map((table) => table.rows[name] ??= { rounds: {} });
  if (rows.every((row) => row.failure)) return;
  try {
    await step();
  } catch (error) {
    const failure = (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ").slice(0, 300);
    console.log(`  ${name} failed: ${failure}`);
    for (const row of rows) row.failure ??= failure;
  }
}

/** The median over the rounds; NaN if it was not measured. */
export function figure(table: Table | undefined, name: string, key: string): number {
  return median(table?.rows[name]?.rounds[key] ?? []);
}

export function ratio(table: Table | undefined, name: string, other: string, key: string): number {
  return medianRatio(table?.rows[name]?.rounds[key] ?? [], table?.rows[other]?.rounds[key] ?? []);
}
