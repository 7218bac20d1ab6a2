import { once } from "node:events";
import { createServer } from "node:http";
import { order } from "./shop.mjs";

test("orders once", async () => {
  const server = createServer((_, res) => res.writeHead(201).end()).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  expect(await order(`http://127.0.0.1:${server.address().port}`)).toBe(201);
});
