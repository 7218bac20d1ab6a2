import type { ClientHttp2Session, ClientHttp2Stream } from "node:http2";
import net from "node:net";
import { originOf, reportWhenConnected, sourceHere } from "../calls.ts";
import type { Call } from "../call_info.ts";
import { guarded, wrap } from "../guard.ts";
import { connectionOf } from "../sockets/connection.ts";
import { connect } from "../sockets/route.ts";
import { grpcCallOf } from "./grpc.ts";

let isHooked = false;
let expected: Call | undefined;

/** The stream that is opened next is for this call. */
export function expectStream(call: Call): void {
  expected = call;
}

/** node:http2 is slow to load, so this waits for the first socket that may speak it. */
export function hookHttp2(): void {
  if (isHooked) return;
  isHooked = true;
  // The class of a session is not exported, so this makes one that never connects.
  const http2: typeof import("node:http2") = require("node:http2");
  const socket = new net.Socket();
  Reflect.apply(connect, socket, [{ host: "localhost", port: 80, lookup() {} }]);
  const sample = http2.connect("http://localhost", { createConnection: () => socket }).on("error", () => {});
  sample.destroy();
  socket.destroy();
  wrap(
    Object.getPrototypeOf(sample) as ClientHttp2Session,
    "request",
    (request) =>
      function (this: ClientHttp2Session, ...args: unknown[]) {
        const known = expected;
        expected = undefined;
        // Its head is written once the running callback has returned.
        const stream = Reflect.apply(request, this, args);
        guarded(() => report(this, stream, known));
        return stream;
      },
  );
}

function report(session: ClientHttp2Session, stream: ClientHttp2Stream, known?: Call): void {
  const headers = stream.sentHeaders;
  const protocol = `${headers[":scheme"]}:`;
  const { socket, host, port, isToProxy, obstacle } = connectionOf(session.socket) ?? {};
  const call = known ?? {
    ...grpcCallOf(headers) ?? sourceHere(),
    method: String(headers[":method"]),
    origin: host && port && !isToProxy && !obstacle
      ? originOf(protocol, host, port)
      : `${protocol}//${headers[":authority"]}`,
    path: String(headers[":path"]),
  };
  reportWhenConnected(socket?.connecting ? socket : session.socket, () => call);
}
