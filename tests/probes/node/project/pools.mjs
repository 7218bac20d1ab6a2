// Each second call waits for the first one's connection.
import { Buffer } from "node:buffer";
import http from "node:http";
import process from "node:process";
import grpc from "@grpc/grpc-js";
import axios from "axios";
import undici from "undici";
import { startHttp1, startHttp2 } from "./servers.mjs";

const url = await startHttp1();
const options = { httpAgent: new http.Agent({ keepAlive: true, maxSockets: 1 }), validateStatus: null };
const dispatcher = new undici.Agent({ connections: 1 });
const client = new grpc.Client(new URL(await startHttp2()).host, grpc.credentials.createInsecure());
const rpc = [(text) => Buffer.from(text), String, ""];

await Promise.all([
  axios(`${url}/axios1`, options), // axios1
  axios(`${url}/axios2`, options), // axios2
  undici.request(`${url}/undici1`, { dispatcher }).then(({ body }) => body.dump()), // undici1
  undici.request(`${url}/undici2`, { dispatcher }).then(({ body }) => body.dump()), // undici2
  undici.fetch(`${url}/fetch1`, { dispatcher }).then((response) => response.text()), // fetch1
  undici.fetch(`${url}/fetch2`, { dispatcher }).then((response) => response.text()), // fetch2
  new Promise((done) => client.makeUnaryRequest("/grpc1", ...rpc, done)), // grpc1
  new Promise((done) => client.makeUnaryRequest("/grpc2", ...rpc, done)), // grpc2
]);
process.exit();
