import * as z from "zod";
import { plural } from "../../base/words.ts";
import { chunks } from "../../net/http/body.ts";
import { isGrpc, PUSHBACK, statusFields, trailersOnly } from "../../net/http/grpc.ts";
import type { Body, Reply } from "../../net/http/message.ts";
import { grpcStatus, time, whole } from "../schema/values.ts";
import { fault, type FaultContext, type Step } from "./fault.ts";
import { bodyStep } from "./support/body_fault.ts";
import { inPhase, phase, phaseWords } from "./support/phase.ts";

const MESSAGE = "Failed by chaos-edge";

/** Each message starts with a flag for compression, and four bytes of length. */
const PREFIX_BYTES = 5;

export const grpc = fault({
  name: "grpc",
  description: "Ends a gRPC call with a status: at once, or after so many whole messages of the response.",
  options: z.object({
    status: grpcStatus().default("UNAVAILABLE").describe("The status, by its name or its number"),
    message: z.string().max(1000).optional().describe(`The status's text. By default \`${MESSAGE}\``),
    retryPushbackMs: time().optional().describe("How long the client is asked to wait before it retries"),
    afterMessages: whole(0).optional()
      .describe("How many of the upstream's messages pass first. The upstream is then called, whatever `phase` is"),
    phase,
  }).meta({ "x-shorthand": "status" }),
  example: { status: "RESOURCE_EXHAUSTED", retryPushbackMs: "1s" },
  sparesPreflights: true,
  explain: ({ status, afterMessages, phase }) =>
    `ends a gRPC call with ${status}${afterMessages === undefined ? phaseWords(phase) : afterWords(afterMessages)}`,
  needsSocket: ({ afterMessages }) => afterMessages !== undefined,
  create({ status, message = MESSAGE, retryPushbackMs, afterMessages, phase }) {
    const fields = statusFields(status, message);
    if (retryPushbackMs !== undefined) fields.push(PUSHBACK, String(Math.ceil(retryPushbackMs)));
    const detail = `ended the call with ${status}`;
    const atOnce = (ctx: FaultContext): Reply => {
      ctx.fire(detail);
      return trailersOnly(fields);
    };
    if (afterMessages === undefined) return onGrpcCalls(inPhase(phase, atOnce));
    return onGrpcCalls(bodyStep("events", (ctx, reply) => {
      if (!isGrpc(reply.headers)) return ctx.skip("the response is not gRPC");
      if (ctx.protocol === null) return ctx.skip("the edge listener cannot send trailers");
      const spoils = status !== "OK";
      ctx.arm(`the response had fewer than ${plural(afterMessages, "message")}`, { spoils });
      reply.headers.delete("content-length");
      reply.body = firstMessages(reply.body, afterMessages, () => {
        ctx.fire(detail + afterWords(afterMessages));
        if (spoils) ctx.spoil();
        reply.trailers = () => fields;
      });
    }));
  },
});

function afterWords(messages: number): string {
  return ` after ${plural(messages, "message")}`;
}

function onGrpcCalls(step: Step): Step {
  return (ctx, next) => {
    if (isGrpc(ctx.request.headers)) return step(ctx, next);
    ctx.skip("the request is not a gRPC call");
    return next();
  };
}

/** Passes the bytes of `count` messages as they come, and calls `reached` if there are as many. */
async function* firstMessages(body: Body, count: number, reached: () => void): AsyncGenerator<Uint8Array> {
  if (count === 0) return reached();
  let [prefixRead, left] = [0, 0];
  for await (const chunk of chunks(body)) {
    let at = 0;
    while (at < chunk.length && count > 0) {
      if (prefixRead < PREFIX_BYTES) {
        left = prefixRead++ === 0 ? 0 : left * 256 + chunk[at];
        at++;
      } else {
        const taken = Math.min(left, chunk.length - at);
        at += taken;
        left -= taken;
      }
      if (prefixRead === PREFIX_BYTES && left === 0) [prefixRead, count] = [0, count - 1];
    }
    yield chunk.subarray(0, at);
    if (count === 0) return reached();
  }
}
