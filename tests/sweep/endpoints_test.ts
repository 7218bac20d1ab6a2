import assert from "node:assert/strict";
import { patternOf, segmentsOf, templateOf } from "../../src/base/shared/path_segments.ts";
import { matchablePath, parsePattern } from "../../src/rules/matching/pattern.ts";
import { Endpoints } from "../../src/sweep/plan/endpoints.ts";
import { test } from "../support/world.ts";

test("ids become :id, and names and versions stay", () => {
  const templates = {
    "/users/12/orders/7": "/users/:id/orders/:id",
    "/a/0f8fad5b-d9cb-469f-a165-70867728950e": "/a/:id",
    "/commits/9fceb02d0ae598e95dc970b74767f19372d61af8.patch": "/commits/:id.patch",
    "/events/01ARZ3NDEKTSV4RRFFQ69G5FAV": "/events/:id",
    "/v1/customers/cus_NffrFeUfNV2Hib": "/v1/customers/:id",
    "/v1/charges/ch_1": "/v1/charges/:id",
    "/jobs/41:cancel": "/jobs/:id:cancel",
    "/123456789012/queue": "/:id/queue",
  };
  for (const [path, template] of Object.entries(templates)) assert.equal(templateOf(segmentsOf(path)), template);
  const fixed = [
    "/v2/items",
    "/2/tweets",
    "/api/3/users",
    "/models/x:generate",
    "/v1beta1/models/gemini-1.5-pro:generateContent",
    "/2015-03-31/functions",
    "/oauth2/token",
    "/v1/payment_intents",
    "/s3/base64encodedthing/sha-256",
    "/feed/decade",
    "/",
  ];
  for (const path of fixed) assert.equal(templateOf(segmentsOf(path)), path);
});

const run = (...paths) => paths.map((url) => ({ method: "GET", url, operation: null, effect: "read" }));

test("a slug that differs between two runs is an id, and what only one run asked for is not", () => {
  const endpoints = new Endpoints();
  const found = endpoints.learn([
    run(
      "/posts/hello",
      "/posts/red-fox",
      "/posts/red-fox/comments?a",
      "/files/abc.json",
      "/k/123",
      "/warm-up/once",
      "/Cart/",
    ),
    run("/posts/hello", "/posts/blue-owl", "/posts/blue-owl/comments", "/files/xyz.json", "/k/1a3", "/cart"),
  ]);
  assert.deepEqual(found.map(({ route }) => route), [
    "/posts/hello",
    "/posts/:id",
    "/posts/:id/comments",
    "/files/:id.json",
    "/k/:id",
    "/warm-up/once",
    "/Cart/",
  ]);
  assert.deepEqual(
    run("/posts/new", "/posts/hello", "/k/x", "/files/a.xml", "/posts/").map((record) => endpoints.of(record)?.route),
    [
      "/posts/:id",
      "/posts/hello",
      "/k/:id",
      undefined,
      undefined,
    ],
  );
});

test("a group's parameters are ids, whatever they look like, and the first group that fits counts", () => {
  const groups = ["/stock/all", "/stock/:sku", "/b/:bucket/*key", "/docs{/:page}"].map(parsePattern);
  const paths = ["/stock/all", "/Stock/mug/", "/stock/mug/7", "/b/x/k", "/b/y/k/l", "/docs", "/docs/intro"];
  const found = new Endpoints(undefined, groups).learn([run(...paths), run(...paths)]);
  assert.deepEqual(found.map(({ route }) => route), [
    "/stock/all",
    "/Stock/:id",
    "/stock/mug/:id",
    "/b/:id/*id",
    "/docs",
    "/docs/*id",
  ]);
  for (const { routeKey, sample } of found) assert.ok(parsePattern(routeKey).match(sample.url), routeKey);
});

test("dates and timestamps are ids, but not where they name the API's version", () => {
  const dates = [
    "2026-12-25",
    "2026-12",
    "2026-W52",
    "2026_1_5",
    "25.12.2026",
    "2026-12-25T10:15",
    "2026-12-25T10:15:00.123Z",
    "2026-12-25T10%3A15%3A00%2B01%3A00",
    "2026-12-25%2010:15:00",
    "20261225T101500Z",
    "2026-12-01..2026-12-25",
    "sales-2026-12-25",
  ];
  for (const date of dates) {
    for (const rest of ["", ".csv", "/totals"]) {
      const path = `/reports/${date}${rest}`;
      assert.equal(templateOf(segmentsOf(path)), `/reports/:id${rest}`, path);
      assert.ok(parsePattern(patternOf(segmentsOf(path))).match(matchablePath(path)), path);
    }
  }
  assert.equal(templateOf(segmentsOf("/2026-12-25")), "/:id");
  for (const path of ["/2010-04-01/Accounts", "/admin/api/2024-01/orders", "/models/gpt-4o-2024-08-06", "/pkg/1.2.3"]) {
    assert.equal(templateOf(segmentsOf(path)), path);
  }
});
