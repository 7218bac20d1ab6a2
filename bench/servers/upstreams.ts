import type { Pin } from "./child.ts";
import { caddyCommand, denoCommand, nginxCommand } from "./commands.ts";
import { HELLO } from "./payloads.ts";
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

export function streamUpstream(): Promise<Server> {
  return Server.start((port) => [...denoCommand("bench/servers/stream_upstream.ts"), String(port)]);
}
