// A gRPC server, or a client that prints what became of each case. Its twins in Python and Go print the same.
import { Buffer } from "node:buffer";
import process from "node:process";
import grpc from "@grpc/grpc-js";

const same = (bytes) => Buffer.from(bytes);
const kinds = { Get: [false, false], List: [false, true], Join: [true, false], Chat: [true, true] };
const service = Object.fromEntries(
  Object.entries(kinds).map(([name, [requestStream, responseStream]]) => [name, {
    path: `/test.Echo/${name}`,
    requestStream,
    responseStream,
    requestSerialize: same,
    requestDeserialize: same,
    responseSerialize: same,
    responseDeserialize: same,
  }]),
);
const limits = { "grpc.max_receive_message_length": -1 };
const named = (name) => grpc.Metadata.fromHttp2Headers({ "x-case": name });

function serve() {
  const server = new grpc.Server({ ...limits, "grpc.default_compression_algorithm": 2 });
  server.addService(service, {
    Get({ request, metadata }, done) {
      if (`${request}` === "missing") {
        done({ code: 5, details: "50% déjà", metadata: named(metadata.get("x-case")[0]) });
      } else if (`${request}` !== "slow") done(null, request);
    },
    List(call) {
      for (const letter of "abcde") call.write(letter);
      call.end();
    },
    Join: (call, done) => call.toArray().then((parts) => done(null, Buffer.concat(parts))),
    Chat: (call) => call.on("data", (message) => call.write(message)).on("end", () => call.end()),
  });
  server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (_, port) => console.log(port));
}

async function play(address, security, policy) {
  const Client = grpc.makeGenericClientConstructor(service);
  const credentials = security === "tls" ? grpc.credentials.createSsl() : grpc.credentials.createInsecure();
  const client = new Client(address, credentials, { ...limits, "grpc.service_config": policy });
  const zipping = new Client(address, credentials, { "grpc.default_compression_algorithm": 2 });
  const get = (name, text, options = {}, via = client) =>
    new Promise((done) => via.Get(text, named(name), options, (error, reply) => done(error ?? reply)));
  const show = (result) => result.code ? `status ${result.code}` : `${result}`;
  const read = (call, onMessage = () => {}) =>
    new Promise((done) => {
      let text = "";
      call.on("data", (message) => onMessage(text += message));
      call.on("error", (error) => done(`${text} ${show(error)}`)).on("end", () => done(text));
    });

  console.log("unary", show(await get("unary", "hi")));
  const missing = await get("error", "missing");
  console.log("error", show(missing), missing.details, missing.metadata.get("x-case")[0]);
  console.log("large", (await get("large", "x".repeat(5e6))).length);
  console.log("compressed", (await get("compressed", "x".repeat(1e5), {}, zipping)).length);
  console.log("deadline", show(await get("deadline", "slow", { deadline: Date.now() + 200 })));
  for (const name of ["list", "cut"]) console.log(name, await read(client.List("", named(name))));
  const joined = await new Promise((done) => {
    const call = client.Join(named("join"), (error, reply) => done(error ?? reply));
    for (const part of "abc") call.write(part);
    call.end();
  });
  console.log("join", show(joined));
  for (const [name, finish] of [["chat", "end"], ["cancel", "cancel"]]) {
    const call = client.Chat(named(name));
    call.write("a");
    console.log(name, await read(call, (text) => text === "a" ? call.write("b") : call[finish]()));
  }
  for (const name of ["retry", "pushback", "stream-drop", "connection-drop", "goaway", "after"]) {
    console.log(name, show(await get(name, "hi")));
  }
  for (const one of [client, zipping]) one.close();
}

if (process.argv.length === 2) serve();
else await play(...process.argv.slice(2));
