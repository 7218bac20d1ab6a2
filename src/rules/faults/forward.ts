import * as z from "zod";
import { httpUrl } from "../schema/values.ts";
import { fault } from "./fault.ts";

export const forward = fault({
  name: "forward",
  description: "Sends the request to another upstream. With when.probability, that is a weighted traffic shift.",
  options: z.object({ target: httpUrl({ allowDemo: true }).describe("The other upstream; it may hold a base path") })
    .meta({ "x-shorthand": "target" }),
  example: { target: "http://localhost:4001" },
  explain: ({ target }) => `sends the request to ${target}`,
  actsOnRequest: () => true,
  privileges: ({ target }) => [{ kind: "origin", value: target, path: ["target"] }],
  create: ({ target }) => (ctx, next) => {
    ctx.aroundUpstream((_, send) => {
      ctx.retarget(target);
      ctx.fire(`sent to ${target}`);
      return send();
    });
    return next();
  },
});
