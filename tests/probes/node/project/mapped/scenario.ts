import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { pay } from "./app";

export async function play(): Promise<void> {
  let requests = 0;
  const server = createServer((_, response) => response.writeHead(requests++ === 0 ? 503 : 200).end());
  await new Promise<void>((done) => server.listen(0, "127.0.0.1", done));
  await pay(`http://127.0.0.1:${(server.address() as AddressInfo).port}`); // pay
  server.close().closeAllConnections();
}
