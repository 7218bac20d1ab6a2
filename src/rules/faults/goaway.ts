import * as z from "zod";
import { HTTP2 } from "../../net/http/message.ts";
import { fault } from "./fault.ts";

export const goaway = fault({
  name: "goaway",
  description: "Asks the client to leave its connection, as a server does before it restarts, and lets open requests " +
    "finish. On HTTP/1.1, it closes the connection after the answer.",
  options: z.object({}),
  example: {},
  sparesPreflights: true,
  explain: () => "asks the client to leave the connection",
  needsSocket: () => true,
  create: () => (ctx, next) => {
    if (ctx.request.websocket) ctx.skip("a WebSocket keeps its connection");
    else if (!ctx.goAway()) ctx.skip("the edge listener cannot close a connection");
    else ctx.fire(ctx.protocol === HTTP2 ? "sent GOAWAY" : "closed the connection after the answer");
    return next();
  },
});
