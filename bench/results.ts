import type { Table } from "./table.ts";

export interface Measurements {
  method: string;
  tables: Table[];
  notes?: string[];
}

export interface Section extends Measurements {
  title: string;
  /** Kept for each section, since one may be measured again by itself. */
  measuredAt: string;
  seconds: number;
}

/** The content of results.json. */
export interface Results {
  quick: boolean;
  machine: Record<string, string>;
  rivals: string[];
  sections: Record<string, Section>;
}

export function allTables({ sections }: Results): Table[] {
  return Object.values(sections).flatMap(({ tables }) => tables);
}
