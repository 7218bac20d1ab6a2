// A gRPC client with a bug: its retry policy also covers Pay, which has no idempotency key.
import { Buffer } from "node:buffer";
import process from "node:process";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";

const retryPolicy = {
  maxAttempts: 3,
  initialBackoff: "0.1s",
  maxBackoff: "1s",
  backoffMultiplier: 2,
  retryableStatusCodes: ["UNAVAILABLE", "RESOURCE_EXHAUSTED"],
};
const client = new grpc.Client(new URL(process.env.CHAOS_URL).host, grpc.credentials.createInsecure(), {
  "grpc.service_config": JSON.stringify({ methodConfig: [{ name: [{ service: "shop.Cart" }], retryPolicy }] }),
});
const unary = promisify(client.makeUnaryRequest).bind(client);
const call = (method, text) =>
  unary(`/shop.Cart/${method}`, Buffer.from, String, text, { deadline: Date.now() + 3000 });

try {
  await call("GetCart", "cart 7");
  await call("Pay", "cart 7");
} finally {
  client.close();
}
