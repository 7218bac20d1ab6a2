// Prints how its connections fare, none of which is for an intercepted host's web port.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";

const outcome = (promise) => promise.catch((error) => (error.cause ?? error).code ?? error.message);
const connect = (...args) => outcome(once(net.connect(...args).unref(), "connect").then(() => "connected"));
const get = (url) => outcome(fetch(url).then((response) => response.text()));

const server = http.createServer((request, response) => response.end(`${request.url} ${request.rawHeaders.length}`));
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = server.address();
console.log(await get(`http://127.0.0.1:${port}/own`), await connect(port, "127.0.0.1"));
console.log(await connect(5432, "api.pay.test"), await connect(443, "api.pay.test.example.test"));
console.log(await connect("no.sock"));
server.close().closeAllConnections();
console.log(await get(`http://localhost:${port}/closed`));
