// Starts a mock on a free port, and retries an order there with no key.
import { once } from "node:events";
import http from "node:http";

const server = http.createServer((_, response) => response.end("{}"));
await once(server.listen(0, "127.0.0.1"), "listening");
const order = () => fetch(`http://127.0.0.1:${server.address().port}/orders`, { method: "POST", body: "{}" });
await (await order().catch(order)).text();
server.close().closeAllConnections();
