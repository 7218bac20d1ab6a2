import * as z from "zod";
import { openToPage } from "../../net/http/cors.ts";
import { isGrpc, statusFields, trailersOnly } from "../../net/http/grpc.ts";
import { grpcStatusName } from "../../base/shared/grpc_status.ts";
import { answer } from "../../net/http/message.ts";
import { time } from "../schema/values.ts";
import { fault, type FaultContext } from "./fault.ts";
import { onBody } from "./support/body_fault.ts";
import { corsOption } from "./support/failure.ts";
import { paced } from "./support/pace.ts";
import { formatTime } from "../../base/words.ts";

const PREFIX = "x-envoy-fault-";

export const headerFaults = fault({
  name: "headerFaults",
  description: "Lets each caller choose its own faults with Envoy's headers, which it strips. " +
    "After `x-envoy-fault-` comes `delay-request` (ms), `abort-request` (a status), " +
    "`abort-grpc-request` (a gRPC status's number) or `throughput-response` (KiB/s). " +
    "A second header, such as `x-envoy-fault-delay-request-percentage: 50`, keeps one to a share of the requests; " +
    "both aborts use `abort-request-percentage`.",
  options: z.object({
    maxDelayMs: time().default(60_000).describe("A longer delay is shortened to this"),
    cors: corsOption,
  }),
  example: { maxDelayMs: "10s" },
  explain: () => "obeys the caller's x-envoy-fault headers",
  create: ({ maxDelayMs, cors }) => async (ctx, next) => {
    const delay = take(ctx, "delay-request", 0, Infinity);
    const grpcStatus = read(ctx, "abort-grpc-request", 0, 16);
    const httpStatus = read(ctx, "abort-request", 200, 599);
    const aborts = isDrawn(ctx, "abort-request", httpStatus ?? grpcStatus);
    const kib = take(ctx, "throughput-response", 1, Infinity);
    const done: string[] = [];
    const fire = (detail: string): void => {
      if (!done.includes(detail)) done.push(detail);
      ctx.fire(done.join(", "));
    };
    if (delay) {
      fire(`waited ${formatTime(Math.min(delay, maxDelayMs))}`);
      await ctx.sleep(Math.min(delay, maxDelayMs));
    }
    if (aborts && httpStatus === undefined) {
      const status = grpcStatusName(grpcStatus!);
      if (isGrpc(ctx.request.headers)) {
        fire(`ended the call with ${status}`);
        return trailersOnly(statusFields(status, "Aborted by x-envoy-fault-abort-grpc-request"));
      }
      ctx.skip("x-envoy-fault-abort-grpc-request came on a request that is not a gRPC call");
    } else if (aborts) {
      fire(`answered ${httpStatus}`);
      const reply = answer(httpStatus!, "Aborted by x-envoy-fault-abort-request");
      if (cors !== false) openToPage(ctx.request.headers, reply.headers);
      return reply;
    }
    if (kib) {
      onBody(ctx, "pace", (_, reply) => {
        const rate = kib * 1024;
        ctx.arm("the body was empty");
        const held = (): void => fire(`paced to ${kib} KiB a second`);
        reply.body = paced(ctx, reply.body, { rate, chunkSize: Math.ceil(rate / 16), held });
      });
    }
    return next();
  },
});

/** Removes a header and its percentage twin, and gives its value if that is valid and the draw falls its way. */
function take(ctx: FaultContext, what: string, min: number, max: number): number | undefined {
  const value = read(ctx, what, min, max) || undefined;
  return isDrawn(ctx, what, value) ? value : undefined;
}

function isDrawn(ctx: FaultContext, what: string, value: number | undefined): boolean {
  const isGiven = ctx.request.headers.has(`${PREFIX}${what}-percentage`);
  const percentage = isGiven ? read(ctx, `${what}-percentage`, 0, Infinity) ?? 0 : 100;
  return value !== undefined && ctx.random(what) * 100 < percentage;
}

/** Removes a header, and gives its value if that is valid. */
function read(ctx: FaultContext, what: string, min: number, max: number): number | undefined {
  const name = PREFIX + what;
  const text = ctx.request.headers.get(name);
  if (text === undefined) return undefined;
  ctx.request.headers.delete(name);
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  ctx.skip(`${name} is not a whole number ${max === Infinity ? `of ${min} or more` : `from ${min} to ${max}`}`);
}
