// A small GraphQL API to test against.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { buildSchema, graphql } from "graphql";

const schema = buildSchema(`
  type Query { cart: Cart }
  type Cart { cents: Int!, suggestions: [String!] }
  type Mutation { pay(cents: Int!, idempotencyKey: ID): ID! }
`);

const payments = [];
const rootValue = {
  cart: { cents: 500, suggestions: ["teacup"] },
  pay: ({ idempotencyKey = crypto.randomUUID() }) =>
    payments.indexOf(idempotencyKey) + 1 || payments.push(idempotencyKey),
};

createServer(async (request, response) => {
  const { query: source, variables: variableValues } = await json(request).catch(() => ({}));
  const result = await graphql({ schema, rootValue, source: source ?? "", variableValues });
  response.setHeader("content-type", "application/json").end(JSON.stringify(result));
}).listen(4000, "127.0.0.1", () => console.log("The API is on port 4000."));
