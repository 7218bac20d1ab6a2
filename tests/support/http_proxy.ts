import http from "node:http";
import net from "node:net";
import { listening } from "./upstreams.ts";

/**
 * A company's proxy, behind which every host is 127.0.0.1. It keeps what it has `seen`. `greet(socket)` may answer a
 * `CONNECT` in its place.
 */
export async function startHttpProxy(t, { greet } = {}) {
  const seen = [];
  const note = ({ method, url, headers }) => seen.push({ line: `${method} ${url}`, headers });
  const server = http.createServer((req, res) => {
    note(req);
    const { port, pathname, search } = new URL(req.url);
    const { "proxy-authorization": _, ...headers } = req.headers;
    const options = { host: "127.0.0.1", port, path: pathname + search, method: req.method, headers, agent: false };
    req.pipe(http.request(options, (reply) => reply.pipe(res.writeHead(reply.statusCode, reply.headers))));
  }).on("connect", (req, client) => {
    note(req);
    if (greet) return greet(client);
    const site = net.connect(Number(req.url.split(":").at(-1)), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(site).pipe(client);
    });
    site.on("error", () => client.destroy());
    client.on("close", () => site.destroy());
  });
  return { ...await listening(t, server), seen, lines: () => seen.map(({ line }) => line) };
}
