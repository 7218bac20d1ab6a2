import http from "node:http";
import process from "node:process";
import { startHttp1 } from "./servers.mjs";

const url = await startHttp1();
const get = (path) => new Promise((done) => http.get(url + path, (response) => done(response.resume().statusCode)));
const viaFetch = async (path) => (await fetch(url + path)).status;

async function nock(name) {
  const { default: nock } = await import(name);
  nock(url, { allowUnmocked: true }).get("/mocked").reply(201);
  return get;
}

const MOCKS = {
  nock: () => nock("nock"),
  nock13: () => nock("nock13"),
  async msw() {
    const [{ http }, { setupServer }] = [await import("msw"), await import("msw/node")];
    setupServer(http.get(`${url}/mocked`, () => new Response("", { status: 201 })))
      .listen({ onUnhandledRequest: "bypass" });
    return viaFetch;
  },
  async undici() {
    const { MockAgent, request } = await import("undici");
    const dispatcher = new MockAgent();
    dispatcher.get(url).intercept({ path: "/mocked" }).reply(201);
    return async (path) => (await request(url + path, { dispatcher })).statusCode;
  },
};

const send = await MOCKS[process.argv[2]]();
console.log(await send("/mocked"));
console.log(await send("/real")); // real
process.exit();
