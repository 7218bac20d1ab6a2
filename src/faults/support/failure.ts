import type * as z from "zod";
import { answer, type Reply } from "../../http/message.ts";
import { HeaderList } from "../../http/header_list.ts";
import { data, headerMap, whole } from "../../schema/values.ts";
import type { FaultContext } from "../fault.ts";
import { phase } from "./phase.ts";

export const FRAMING_HEADERS = ["content-length", "transfer-encoding", "trailer"];

/** The options of every fault that answers with a failure. */
export function failureOptions(status: number, defaultBody: string): {
  status: z.ZodDefault<z.ZodInt>;
  body: z.ZodOptional<z.ZodUnknown>;
  headers: z.ZodOptional<ReturnType<typeof headerMap>>;
  phase: typeof phase;
} {
  return {
    status: whole(200, 599).default(status).describe("The status code"),
    body: data().meta({ "x-bare-text": true }).optional().describe(
      `Text is sent as text/plain, a map or list as JSON. By default \`${defaultBody}\``,
    ),
    headers: headerMap(FRAMING_HEADERS).optional().describe("Headers of the answer"),
    phase,
  };
}

interface Failure {
  status: number;
  body?: unknown;
  headers?: Record<string, string | string[]>;
}

/** Builds the answer once, and gives each request its own copy. */
export function failure({ status, body, headers }: Failure, defaultBody: string): (ctx: FaultContext) => Reply {
  const content = body ?? defaultBody;
  const detail = `answered ${status}`;
  let built: Reply | undefined;
  return (ctx) => {
    built ??= answer(status, typeof content === "object" ? content : String(content), headers);
    ctx.fire(detail);
    return { ...built, headers: new HeaderList(built.headers.raw) };
  };
}
