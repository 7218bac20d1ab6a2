import * as z from "zod";
import { answer } from "../http/message.ts";
import { headerValue } from "../schema/values.ts";
import { fault } from "./fault.ts";

const commas = headerValue().meta({ "x-kind": "commas" });

export const cors = fault({
  name: "cors",
  description: "Answers OPTIONS with 204, and gives every response the CORS headers that it lacks, injected ones too.",
  options: z.object({
    origin: headerValue().default("*").describe("Access-Control-Allow-Origin"),
    methods: commas.default("GET,POST,PUT,DELETE,OPTIONS").describe("Access-Control-Allow-Methods"),
    headers: commas.default("Content-Type,Authorization").describe("Access-Control-Allow-Headers"),
  }),
  example: { origin: "http://localhost:3000" },
  explain: ({ origin }) => `allows cross-origin requests from ${origin === "*" ? "anywhere" : origin}`,
  create({ origin, methods, headers }) {
    const wanted = Object.entries({
      "Access-Control-Allow-Origin": origin,
      "Access-Control-Allow-Methods": methods,
      "Access-Control-Allow-Headers": headers,
    });
    return async (ctx, next) => {
      const isPreflight = ctx.request.method === "OPTIONS";
      const reply = isPreflight ? answer(204) : await next();
      for (const [name, value] of wanted) {
        if (reply.headers.has(name)) continue;
        reply.headers.append(name, value);
        ctx.fire(isPreflight ? "answered the preflight" : "added CORS headers");
      }
      return reply;
    };
  },
});
