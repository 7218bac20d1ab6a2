import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";

export async function start(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

const seen = new Set();

/** The first request for each path gets a 503. */
function failOnce(request, response) {
  const status = seen.has(request.url) ? 200 : 503;
  seen.add(request.url);
  const headers = { "content-type": "application/json", "retry-after-ms": "1" };
  request.resume().on("end", () => response.writeHead(status, headers).end("{}"));
}

export const startHttp1 = () => start(http.createServer(failOnce));
export const startHttp2 = () => start(http2.createServer(failOnce));
