// A gRPC service to test against. Its messages are plain text, so that the example needs no generated code.
import { Buffer } from "node:buffer";
import grpc from "@grpc/grpc-js";

const server = new grpc.Server();
for (const method of ["GetCart", "Pay"]) {
  server.register(`/shop.Cart/${method}`, (_, done) => done(null, "ok"), Buffer.from, String, "unary");
}
server.bindAsync("127.0.0.1:4000", grpc.ServerCredentials.createInsecure(), (error) => {
  if (error) throw error;
  console.log("The service is on port 4000.");
});
