// Answers every call as Stripe answers a payment, so that the example needs no account and no network.
import { createServer } from "node:http";

createServer((_, response) => {
  response.setHeader("content-type", "application/json").end('{"id":"pi_1","status":"succeeded"}');
}).listen(4000, "127.0.0.1", () => console.log("The stand-in is on port 4000."));
