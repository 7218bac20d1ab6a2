// Each function makes one call, at the line with its name, and fails unless that ends in a 200.
import http from "node:http";
import http2 from "node:http2";
import { ListQueuesCommand, SQSClient } from "@aws-sdk/client-sqs";
import axios from "axios";
import axiosRetry from "axios-retry";
import got from "got";
import ky from "ky";
import fetch3 from "node-fetch";
import fetch2 from "node-fetch2";
import OpenAI from "openai";
import Stripe from "stripe";
import superagent from "superagent";
import undici from "undici";
import undici7 from "undici7";

const expectOk = (status) => status === 200 || Promise.reject(new Error(`status ${status}`));
const read = async (response) => (await response.text(), expectOk(response.status));
const dump = async ({ body, statusCode }) => (await body.dump(), expectOk(statusCode));

export const PLAIN = {
  fetch: (url) => fetch(url, { method: "POST", body: "x" }).then(read), // fetch
  axios: (url) => axios.post(url, {}, { timeout: 7000 }), // axios
  got: (url) => got(url, { retry: { limit: 0 } }).json(), // got
  fetch2: (url) => fetch2(url).then(read), // fetch2
  fetch3: (url) => fetch3(url).then(read), // fetch3
  undici: (url) => undici.request(url, { headersTimeout: 8000 }).then(dump), // undici
  undici7: (url) => undici7.fetch(url).then(read), // undici7
  async superagent(url) {
    await superagent.get(url); // superagent
  },
  async returned(url) { // returned
    await null;
    return superagent.get(url);
  },
  http: (url) =>
    new Promise((resolve) => { // its promise
      http.get(url, { timeout: 9000 }, (response) => resolve(expectOk(response.resume().statusCode))); // http
    }),
  signal: (url) => fetch(url, { signal: AbortSignal.any([AbortSignal.timeout(6000)]) }).then(read), // signal
  controller: (url) => fetch(url, { signal: new AbortController().signal }).then(read), // controller
};

export function viaHttp2(url) {
  const session = http2.connect(url);
  const stream = session.request({ ":path": new URL(url).pathname }); // http2
  return new Promise((resolve) => stream.on("response", (head) => resolve(expectOk(head[":status"]))).resume())
    .finally(() => session.close());
}

const retrying = axios.create();
axiosRetry(retrying, { retryDelay: () => 5 });
const credentials = { accessKeyId: "dummy", secretAccessKey: "dummy" };

/** These retry by themselves. */
export const RETRYING = {
  axiosRetry: (url) => retrying.get(url), // axiosRetry
  gotRetry: (url) => got(url, { retry: { backoffLimit: 5, noise: 0 } }), // gotRetry
  ky: (url) => ky(url, { retry: { delay: () => 5 } }).json(), // ky
  openai: (baseURL) => new OpenAI({ baseURL, apiKey: "dummy" }).models.retrieve("x"), // openai
  superagentRetry: (url) => superagent.get(url).retry(1).then(), // superagentRetry
  aws(endpoint) {
    return new SQSClient({ endpoint, region: "eu-west-1", credentials }).send(new ListQueuesCommand()); // aws
  },
  stripe(url) {
    const stripe = new Stripe("sk_test_dummy", { host: "127.0.0.1", port: new URL(url).port, protocol: "http" });
    return stripe.customers.retrieve("stripe"); // stripe
  },
  undiciRetry(url) {
    const dispatcher = new undici.RetryAgent(new undici.Agent(), { minTimeout: 5 });
    return undici.request(url, { dispatcher }).then(dump); // undiciRetry
  },
};
