// Each dialect's failures, held to that API's own SDK. The dialect has to be known from the SDK's request alone.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { HeaderList } from "../../src/net/http/header_list.ts";
import { parseFields, queryOf } from "../../src/net/http/request_target.ts";
import { Content } from "../../src/rules/calls/content.ts";
import { failuresOf } from "../../src/rules/calls/failures.ts";
import { launch, ROOT } from "../support/processes.ts";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { PYTHON, withPython } from "./python.ts";
import { OFFLINE } from "./support.ts";

const SDKS = `${ROOT}tests/clients/sdks`;

/** Has what each dialect looks for in a clean answer. */
const CLEAN = {
  headers: { "content-type": "application/json", etag: '"1"' },
  body: JSON.stringify({ ok: true, choices: [], items: [{ index: { _index: "books" } }] }),
};

const aws = (throttle, more, down = "ServiceUnavailable") => ({
  unavailable: `${down}: …`,
  outage: `${down}: …`,
  throttle: `throttle ${throttle}: …`,
  ...more,
});
const CAPACITY = "ProvisionedThroughputExceededException";

/** All the failures of each call, and what its SDK makes of them. `…` is any text that holds the marker. */
const IN_PYTHON = {
  BatchWriteItem: aws(CAPACITY, { badAnswer: "answered: True" }),
  BatchGetItem: aws(CAPACITY, { badAnswer: "answered: True" }),
  Kinesis: aws(CAPACITY, { badAnswer: "answered: …" }),
  Firehose: aws("ThrottlingException", { badAnswer: "answered: …" }),
  EventBridge: aws("ThrottlingException", { badAnswer: "answered: …" }),
  STS: aws("Throttling"),
  EC2: aws("RequestLimitExceeded", {}, "Unavailable"),
  GetObject: aws("SlowDown", { notFound: "NoSuchKey: …" }),
  CopyObject: aws("SlowDown", { badAnswer: "InternalError: …" }),
  Lambda: aws("TooManyRequestsException", { notFound: "ResourceNotFoundException: …" }),
  "Route 53": aws("Throttling"),
};

const IN_JAVASCRIPT = {
  "SQS in JavaScript": {
    unavailable: "ServiceUnavailable after 2: …",
    outage: "ServiceUnavailable after 2: …",
    throttle: "RequestThrottled after 2: …",
    badAnswer: "Failed: …",
  },
  Stripe: {
    unavailable: "StripeAPIError: …",
    outage: "StripeAPIError: …",
    throttle: "StripeRateLimitError: …",
    notFound: "StripeInvalidRequestError: …",
  },
  OpenAI: {
    unavailable: "InternalServerError: …",
    outage: "InternalServerError: …",
    throttle: "RateLimitError: …",
    badAnswer: "no choices: …",
  },
  Anthropic: { unavailable: "overloaded_error: …", outage: "502: …", throttle: "rate_limit_error: …" },
  Octokit: {
    unavailable: "503: …",
    outage: "502: …",
    throttle: "secondary limit of 7 s: …",
    unauthorized: "401: …",
    notFound: "404: …",
  },
  "Cloud Storage": {
    unavailable: "backendError, true: …",
    outage: "502, true: …",
    throttle: "rateLimitExceeded, true: …",
    notFound: "notFound, false: …",
  },
  Slack: {
    unavailable: "slack_webapi_http_error: 503",
    outage: "slack_webapi_http_error: 502",
    throttle: "slack_webapi_rate_limited_error: 7",
    badAnswer: "slack_webapi_platform_error: …",
  },
  Elasticsearch: {
    unavailable: "503: …",
    outage: "502: …",
    throttle: "429: …",
    unauthorized: "401: …",
    badAnswer: "dropped with 429",
  },
  MCP: { unavailable: "503: …", outage: "502: …", throttle: "429: …", unauthorized: "401: …", badAnswer: "-32603: …" },
  GraphQL: { unavailable: "503: …", outage: "502: …", throttle: "429: …", unauthorized: "401: …", badAnswer: "200: …" },
  Connect: {
    unavailable: "Unavailable: …",
    outage: "Unavailable: …",
    throttle: "ResourceExhausted: …",
    unauthorized: "Unauthenticated: …",
    notFound: "NotFound: …",
  },
};

function sampleOf({ port, seen: [{ method, url, rawHeaders, body }] }) {
  const headers = new HeaderList(rawHeaders);
  return {
    host: `127.0.0.1:${port}`,
    request: { method, url, query: parseFields(queryOf(url)), headers },
    content: new Content(body.toString(), { isForm: /urlencoded/.test(headers.get("content-type")) }),
    answer: { status: 200, headers: HeaderList.from(Object.entries(CLEAN.headers)), content: new Content(CLEAN.body) },
  };
}

async function check(t, command, expected) {
  async function outcomes(calls) {
    const { code, output } = await launch(t, [...command, JSON.stringify(calls)], { env: OFFLINE }).exited;
    assert.equal(code, 0, output);
    return JSON.parse(/^\[".*/m.exec(output)[0]);
  }
  const names = Object.keys(expected);
  const ups = await Promise.all(names.map(() => t.upstream(respond(CLEAN.headers, CLEAN.body))));
  await outcomes(names.map((name, i) => [name, ups[i].url]));

  const trials = await Promise.all(names.flatMap((name, i) => {
    const { asksForPause: _, throttle, ...others } = failuresOf(sampleOf(ups[i]));
    return Object.entries({ ...others, throttle: throttle(7) }).map(async ([form, fail]) => (
      { name, form, url: (await t.library({ global: [{ fail }] }, { up: ups[i] })).url }
    ));
  }));
  const found = Object.fromEntries(names.map((name) => [name, {}]));
  for (const [i, text] of (await outcomes(trials.map(({ name, url }) => [name, url]))).entries()) {
    found[trials[i].name][trials[i].form] = text.replace(/: .*chaos-fault.*/s, ": …");
  }
  assert.deepEqual(found, expected);
}

test(
  "boto3 takes each of AWS's failures for what it is",
  (t) => check(t, [PYTHON, `${SDKS}/sdks.py`], IN_PYTHON),
  withPython("boto3"),
);

test(
  "each SDK for JavaScript takes its API's failures for what they are",
  (t) => check(t, ["node", `${SDKS}/sdks.mjs`], IN_JAVASCRIPT),
  { needs: ["node"], lacks: existsSync(`${SDKS}/node_modules`) ? [] : ["the packages of tests/clients/sdks"] },
);
