import process from "node:process";
import { ListQueuesCommand, SQSClient } from "@aws-sdk/client-sqs";
import axios from "axios";
import got from "got";
import Stripe from "stripe";

const CLIENTS = {
  fetch: (url) => fetch(url).then(async (response) => (await response.text(), response.status)),
  axios: async (url) => (await axios(url, { validateStatus: null })).status,
  got: async (url) => (await got(url, { throwHttpErrors: false, retry: { limit: 0 } })).statusCode,
};

for (const [name, get] of Object.entries(CLIENTS)) {
  const url = `https://api.pay.test/${name}`;
  console.log(`${name} ${await get(url)} ${await get(url)}`);
}

const stripe = new Stripe("sk_test_dummy", { host: process.env.STRIPE_HOST });
console.log(`stripe ${(await stripe.customers.create({ name: "Ada" })).id}`);
console.log(`aws ${(await new SQSClient().send(new ListQueuesCommand())).QueueUrls}`);
process.exit();
