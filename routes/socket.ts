// Control calls over one WebSocket. A browser has six connections for a host, which an app's hanging requests can use
// up, but it does not count WebSockets among them.
import { Refused } from "../src/net/http/refused.ts";
import { tunnelTo } from "../src/net/http/tunnel.ts";
import { WebLink } from "../src/net/listeners/web_link.ts";
import { accepting } from "../src/net/websocket/accept.ts";
import { authorizationOf, refuseOtherOrigin } from "./access.ts";
import { CallPeer, type Message } from "./call_peer.ts";
import { type Ctx, type Route, route } from "./route.ts";

const PROTOCOL = "chaos-edge";

export const socketRoute: Route = route({
  method: "GET",
  path: "/socket",
  summary: "A WebSocket that carries calls to these routes, for a page whose connections are used up",
  upgrades: true,
  handle(c, { stopping }) {
    const { link } = c.env;
    const key = link.headers.get("sec-websocket-key");
    if (!link.websocket || !key) throw new Refused(400, "this route takes a WebSocket handshake");
    // CORS does not cover WebSockets, so this holds with a token too.
    refuseOtherOrigin(link.headers);
    const headers = accepting(key);
    if (link.headers.get("sec-websocket-protocol")?.split(/\s*,\s*/).includes(PROTOCOL)) {
      headers.set("Sec-WebSocket-Protocol", PROTOCOL);
    }
    const peer = new CallPeer(callerFor(c), stopping);
    link.watch({ upgraded() {}, end: () => peer.end() });
    return link.send({ status: 101, headers, body: null, source: "proxy", tunnel: tunnelTo(peer) });
  },
});

/** Each call passes the guards again, as a request with the handshake's `Host`, `Origin` and token. */
function callerFor({ env: { link }, var: { control } }: Ctx): (call: Message) => Promise<Response> {
  const inherited = ["host", "origin", "x-forwarded-proto"].map((name) => [name, link.headers.get(name)])
    .concat([["authorization", authorizationOf(link)]]).filter(([, value]) => value !== undefined);
  return async ({ route, method, headers, body }) => {
    const init = { method, body, headers: { ...headers, ...Object.fromEntries(inherited) } };
    const request = new Request(`${link.scheme}://localhost/_chaos/${route}`, init);
    return await control(request, { link: new WebLink(request) });
  };
}
