import * as z from "zod";
import { commaList } from "../../base/comma_list.ts";
import type { HeaderList } from "../../net/http/header_list.ts";
import { answer } from "../../net/http/message.ts";
import { headerValue } from "../schema/values.ts";
import { fault } from "./fault.ts";

const commas = headerValue().meta({ "x-kind": "commas" }).optional();

const ALLOW_ORIGIN = "Access-Control-Allow-Origin";
const METHODS = "GET,POST,PUT,DELETE,OPTIONS";
const HEADERS = "Content-Type,Authorization";

export const cors = fault({
  name: "cors",
  description: "Answers OPTIONS with 204, and gives every response the CORS headers that it lacks, injected ones too.",
  options: z.object({
    origin: headerValue().default("*").describe("Access-Control-Allow-Origin"),
    methods: commas.describe(`Access-Control-Allow-Methods. By default \`${METHODS}\` and what a preflight asks for`),
    headers: commas.describe(`Access-Control-Allow-Headers. By default \`${HEADERS}\` and what a preflight asks for`),
    credentials: z.boolean().optional().describe(
      "Lets pages send cookies. An `origin` of `*` then names each page's own",
    ),
    expose: commas.describe("Access-Control-Expose-Headers: the response headers that pages may read"),
  }),
  example: { origin: "http://localhost:3000" },
  explain: ({ origin, credentials }) =>
    `allows cross-origin requests from ${origin === "*" ? "anywhere" : origin}${
      credentials ? ", with credentials" : ""
    }`,
  create({ origin, methods, headers, credentials, expose }) {
    const echoesOrigin = credentials && origin === "*";
    const wanted = (request: HeaderList): [name: string, value: string | undefined][] => [
      [ALLOW_ORIGIN, echoesOrigin ? request.get("origin") ?? origin : origin],
      ["Access-Control-Allow-Methods", methods ?? including(METHODS, request.get("access-control-request-method"))],
      ["Access-Control-Allow-Headers", headers ?? including(HEADERS, request.get("access-control-request-headers"))],
      ["Access-Control-Allow-Credentials", credentials ? "true" : undefined],
      ["Access-Control-Expose-Headers", expose],
    ];
    return async (ctx, next) => {
      const isPreflight = ctx.request.method === "OPTIONS";
      const lines = wanted(ctx.request.headers);
      const reply = isPreflight ? answer(204) : await next();
      const added = echoesOrigin && !reply.headers.has(ALLOW_ORIGIN) ? ["Vary", "Origin"] : [];
      for (const [name, value] of lines) if (value !== undefined && !reply.headers.has(name)) added.push(name, value);
      if (added.length === 0) return reply;
      reply.headers.raw = reply.headers.raw.concat(added);
      ctx.fire(isPreflight ? "answered the preflight" : "added CORS headers");
      return reply;
    };
  },
});

function including(usual: string, asked: string | undefined): string {
  if (asked === undefined) return usual;
  const known = commaList(usual.toLowerCase());
  return [usual, ...commaList(asked).filter((name) => !known.includes(name.toLowerCase()))].join();
}
