import type * as z from "zod";
import { refuse } from "../../schema/values.ts";
import { listed } from "../../../base/words.ts";

export type Side = "request" | "response";

type Sides<Edit> = Partial<Record<Side, Edit>>;

/** A transform with neither side could never take effect. */
export function needsASide<Edit>({ request, response }: Sides<Edit>, ctx: z.RefinementCtx): void {
  if (request === undefined && response === undefined) refuse(ctx, undefined, "expected request, response or both");
}

export function needsAnEdit(edits: { set?: object; delete?: unknown[] }, ctx: z.RefinementCtx): void {
  const count = Object.keys(edits.set ?? {}).length + (edits.delete?.length ?? 0);
  if (count === 0) refuse(ctx, undefined, "expected something to set or to delete");
}

export function sideWords({ request, response }: Sides<unknown>): string {
  return listed(request !== undefined && "the request", response !== undefined && "the response");
}
