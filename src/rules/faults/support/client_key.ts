import { headerName } from "../../schema/values.ts";
import type { FaultContext } from "../fault.ts";

export const clientKey = headerName().optional()
  .describe("A header whose value tells clients apart. Without it, or without the header, the client's IP does");

export function keyOf(ctx: FaultContext, header: string | undefined): string {
  const value = header && ctx.request.headers.get(header);
  if (value) ctx.identify(value);
  return value ? `header ${value}` : `ip ${ctx.request.ip}`;
}
