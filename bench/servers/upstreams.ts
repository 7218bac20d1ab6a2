import type { Pin } from "./child.ts";
import { caddyCommand, denoCommand, H2C, nginxCommand } from "./commands.ts";
import { GRPC_MESSAGE, GRPC_PATH, HELLO } from "./payloads.ts";
import { Server } from "./server.ts";

/** Gives the small body on every path that `locations` leaves to it. */
export function nginxUpstream(pin?: Pin, locations = ""): Promise<Server> {
  const hello = `location / { default_type application/json; return 200 '${HELLO}'; }`;
  return Server.start((port) => nginxCommand(port, `${hello} ${locations}`), pin);
}

export function caddyUpstream(): Promise<Server> {
  const handler = { handler: "static_response", headers: { "Content-Type": ["application/json"] }, body: HELLO };
  return Server.start((port) => caddyCommand(port, handler));
}

/** Gives a message and trailers on the gRPC path, and the small body elsewhere. */
export function grpcUpstream(): Promise<Server> {
  const headers = { "Content-Type": ["application/grpc"], "Trailer:grpc-status": ["0"] };
  const routes = [
    { match: [{ path: [GRPC_PATH] }], handle: [{ handler: "static_response", headers, body: GRPC_MESSAGE }] },
    { handle: [{ handler: "static_response", body: HELLO }] },
  ];
  return Server.start((port) => caddyCommand(port, routes, H2C), "load");
}

export function streamUpstream(): Promise<Server> {
  return Server.start((port) => [...denoCommand("bench/servers/stream_upstream.ts"), String(port)]);
}
