// Prints how TLS clients fare with a server that has a CA of its own.
import { Buffer } from "node:buffer";
import { X509Certificate } from "node:crypto";
import http2 from "node:http2";
import https from "node:https";
import process from "node:process";
import grpc from "@grpc/grpc-js";
import got from "got";
import undici from "undici";
import { start } from "./servers.mjs";

const { ca, ...identity } = JSON.parse(process.env.IDENTITY);
const server = http2.createSecureServer({
  ...identity,
  allowHTTP1: true,
  requestCert: true,
  rejectUnauthorized: false,
});
server.on("request", ({ socket, httpVersion, method }, response) => {
  const seen = [httpVersion, socket.servername, "subject" in socket.getPeerCertificate()];
  if (method === "GET") response.end(seen.join());
  else response.stream.respond({ "grpc-status": 5, "grpc-message": seen.join(" ") }, { endStream: true });
});
const { port } = new URL(await start(server));
const url = `https://localhost:${port}`;

const get = (path, options) =>
  new Promise((resolve, reject) => {
    https.get(url + path, { agent: false, ...options }, (response) => resolve(response.toArray())).on("error", reject);
  });
const pin = (fingerprint) => (_host, shown) => shown.fingerprint === fingerprint ? undefined : new Error("not pinned");

const CASES = {
  trusted: (path) => get(path, { ca }),
  untrusted: (path) => get(path),
  careless: (path) => get(path, { rejectUnauthorized: false }),
  named: (path) => get(path, { ca, servername: "api.pay.test" }),
  misnamed: (path) => get(path, { ca, servername: "other.test" }),
  pinned: (path) => get(path, { ca, checkServerIdentity: pin(new X509Certificate(identity.cert).fingerprint) }),
  mispinned: (path) => get(path, { ca, checkServerIdentity: pin("00") }),
  mutual: (path) => get(path, { ca, ...identity }),
  got: (path) => got(url + path, { http2: true, https: { certificateAuthority: ca } }).text(),
  async undici(path) {
    const dispatcher = new undici.Agent({ allowH2: true, connect: { ca } });
    return (await undici.request(url + path, { dispatcher })).body.text();
  },
  grpc(path) {
    const client = new grpc.Client(`localhost:${port}`, grpc.credentials.createSsl(Buffer.from(ca)));
    return new Promise((done) =>
      client.makeUnaryRequest(path, Buffer.from, String, "", (error) => done(error.details))
    );
  },
};

for (const [name, call] of Object.entries(CASES)) {
  console.log(name, `${await call(`/${name}`).catch((error) => error.code ?? error.message)}`);
}
process.exit();
