import assert from "node:assert/strict";
import { test } from "../support/world.ts";
import { PYTHON, withPython } from "./python.ts";
import { isSigned } from "./stand_in.ts";
import { intercept, NODES, program, run } from "./support.ts";

const PAY = { pay: "api.pay.test" };
const REAL_NAMES = { stripe: "api.stripe.com", aws: "*.amazonaws.com" };

const FAIL_FIRST = { when: { service: "pay", first: 1, per: "url" }, fail: { status: 503 } };
const loseFirst = (service) => ({ when: { service, first: 1 }, dropConnection: { phase: "response" } });

const seenAt = (up, host) => up.seen.filter(({ headers }) => headers.host === host);

/** Each client gets /NAME twice, and prints its name and the two statuses. */
function assertMetFault(up, printed, names) {
  assert.deepEqual(printed.split("\n").slice(0, names.length), names.map((name) => `${name} 503 200`));
  assert.deepEqual(seenAt(up, PAY.pay).map(({ url }) => url), names.map((name) => `/${name}`));
}

/** Also has Stripe's SDK and AWS's each lose an answer, and retry. */
async function runWithSdks(t, command, { names, hosts, stripe = hosts.stripe, aws, env }) {
  const up = await intercept(t, { ...PAY, ...hosts }, [FAIL_FIRST, loseFirst("stripe"), loseFirst("aws")]);
  const printed = await run(t, command, env);
  assertMetFault(up, printed, names);
  assert.match(printed, /^stripe id_1\naws (queue|tag)\n$/m);
  const keys = seenAt(up, stripe).map(({ headers }) => headers["idempotency-key"]);
  assert.deepEqual(keys, Array(2).fill(keys[0] ?? "a key"));
  const signed = seenAt(up, aws);
  assert.deepEqual(signed.map(isSigned), [true, true]);
  assert.ok(!isSigned({ ...signed[0], headers: { ...signed[0].headers, host: `127.0.0.1:${up.port}` } }));
}

const CURL = 'get() { curl -sS -o body -w %{http_code} https://api.pay.test/curl; }; echo curl "$(get)" "$(get)"';

const COMMANDS = {
  curl: ["sh", "-c", CURL],
  go: ["go", "run", program("client.go")],
  java: ["java", program("Client.java")],
};

for (const [name, command] of Object.entries(COMMANDS)) {
  test(`${name} meets a fault at an intercepted host`, async (t) => {
    const up = await intercept(t, PAY, [FAIL_FIRST]);
    assertMetFault(up, await run(t, command), [name]);
  }, { needs: [name] });
}

test(
  "Python's clients meet a fault, and Stripe's and AWS's retry at their real names",
  (t) =>
    runWithSdks(t, [PYTHON, program("clients.py")], {
      names: ["urllib", "requests", "httpx", "httpx-transport", "urllib3"],
      hosts: REAL_NAMES,
      aws: "shop.s3.eu-west-1.amazonaws.com",
    }),
  withPython("boto3", "httpx", "requests", "stripe"),
);

const JS_CLIENTS = ["fetch", "axios", "got"];

for (const node of NODES) {
  test(
    `the clients of ${node} meet a fault, and Stripe's and AWS's retry at their real names`,
    (t) =>
      runWithSdks(t, [node, program("clients.mjs")], {
        names: JS_CLIENTS,
        hosts: REAL_NAMES,
        aws: "sqs.eu-west-1.amazonaws.com",
      }),
    { needs: ["node"] },
  );
}

for (const [name, ...flags] of [["deno", "run", "-A", "--node-modules-dir=manual"], ["bun"]]) {
  test(
    `the clients of ${name} meet a fault, and Stripe's and AWS's retry`,
    (t) =>
      runWithSdks(t, [name, ...flags, program("clients.mjs")], {
        names: JS_CLIENTS,
        hosts: { stripe: "api.stripe.test", aws: "sqs.aws.test" },
        aws: "sqs.aws.test",
        env: { STRIPE_HOST: "api.stripe.test", AWS_ENDPOINT_URL: "https://sqs.aws.test" },
      }),
    { needs: name === "bun" ? [name] : [] },
  );
}

test("a page in Chromium under Playwright meets a fault on another origin", async (t) => {
  // The last service keeps the browser's own calls from leaving.
  const up = await intercept(t, { ...PAY, rest: "*" }, [FAIL_FIRST, { cors: {} }]);
  const command = ["sh", "-c", 'node "$0" "$(command -v chromium)"', program("browser.mjs")];
  assertMetFault(up, await run(t, command), ["chromium"]);
}, { needs: ["node", "chromium"] });
