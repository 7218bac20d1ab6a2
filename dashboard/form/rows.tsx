// What the controls for maps and lists share.
import type { VNode } from "preact";
import type { Problem } from "../config/issues.ts";
import { isValues } from "../config/values.ts";
import { Button } from "../parts/button.tsx";

export interface Row {
  id: number;
  name: string;
  item: unknown;
}

export function rowsOf(value: unknown): Row[] {
  return Object.entries(isValues(value) ? value : {}).map(([name, item], id) => ({ id, name, item }));
}

export function repeatedName(names: string[], index: number): Problem[] {
  const isReplaced = names[index] && names.lastIndexOf(names[index]) > index;
  return isReplaced ? [{ path: [], message: "a later row has this name too; rename or remove one" }] : [];
}

export function AddRow({ label, rows, onAdd }: { label: string; rows: Row[]; onAdd(rows: Row[]): void }): VNode {
  const add = (): void => onAdd([...rows, { id: (rows.at(-1)?.id ?? 0) + 1, name: "", item: undefined }]);
  return <Button icon="plus" label={`${label}: add a row`} onClick={add}>Add</Button>;
}

export function RemoveRow({ label, index, onClick }: { label: string; index: number; onClick(): void }): VNode {
  return <Button icon="close" look="quiet" label={`${label}: remove row ${index + 1}`} onClick={onClick} />;
}
