import * as z from "zod";
import { isErrorAnswer } from "../../calls/error_answer.ts";
import { openToPage } from "../../../net/http/cors.ts";
import { answer, type Reply } from "../../../net/http/message.ts";
import { HeaderList } from "../../../net/http/header_list.ts";
import { data, headerMap, whole } from "../../schema/values.ts";
import type { FaultContext } from "../fault.ts";
import { phase } from "./phase.ts";

export const USUAL_BODY = "Failed by chaos-proxy";
export const FRAMING_HEADERS = ["content-length", "transfer-encoding", "trailer"];

export const corsOption = z.boolean().optional()
  .describe("`false` leaves out the CORS headers that let a page on another origin read the answer");

/** The options of every fault that answers with a failure. */
export function failureOptions(status: number, defaultBody: string): {
  status: z.ZodDefault<z.ZodInt>;
  body: z.ZodOptional<z.ZodUnknown>;
  headers: z.ZodOptional<ReturnType<typeof headerMap>>;
  cors: typeof corsOption;
  phase: typeof phase;
} {
  return {
    status: whole(200, 599).default(status).describe("The status code"),
    body: data().meta({ "x-bare-text": true }).optional().describe(
      `Text is sent as text/plain, a map or list as JSON. By default \`${defaultBody}\``,
    ),
    headers: headerMap(FRAMING_HEADERS).optional().describe("Headers of the answer"),
    cors: corsOption,
    phase,
  };
}

interface Failure {
  status: number;
  body?: unknown;
  cors?: boolean;
  headers?: Record<string, string | string[]>;
}

/** Builds the answer once, and gives each request its own copy. */
export function failure({ status, body, headers, cors }: Failure, defaultBody: string): (ctx: FaultContext) => Reply {
  const content = body ?? defaultBody;
  const detail = `answered ${status}`;
  // The verdict goes by the status, which would pass this for a success.
  const spoils = status < 300 && isErrorAnswer(typeof content === "string" ? content : JSON.stringify(content));
  let built: Reply | undefined;
  return (ctx) => {
    built ??= answer(status, typeof content === "object" ? content : String(content), headers);
    ctx.fire(detail);
    if (spoils) ctx.spoil();
    const reply = { ...built, headers: new HeaderList(built.headers.raw) };
    if (cors !== false) openToPage(ctx.request.headers, reply.headers);
    return reply;
  };
}
