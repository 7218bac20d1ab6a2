import http from "node:http";
import process from "node:process";

const url = process.env.API_URL;

await (await fetch(`${url}/fetch`, { signal: AbortSignal.timeout(6000) })).text(); // fetch
await new Promise((done) => {
  http.get(`${url}/http`, (response) => response.resume().on("end", done)); // http
});
