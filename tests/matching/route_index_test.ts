import assert from "node:assert/strict";
import fc from "fast-check";
import { matchablePath, parsePattern } from "../../src/rules/matching/pattern.ts";
import { acceptsMethod, RouteIndex } from "../../src/rules/matching/route_index.ts";
import { test } from "../support/world.ts";

function routerOf(keys) {
  const router = new RouteIndex();
  for (const key of keys) router.add(parsePattern(key), key);
  return router;
}

const CASES = {
  "/": [["/"], ["/a"]],
  "/users/": [["/users", "/Users/", "/%75sers"], ["/users//", "/users/1", "/usersx"]],
  "/users/:id": [["/users/7", "/users/a%2Fb", "/users/%zz"], ["/users", "/users/", "/users/7/pets"]],
  "/users/{user-id}": [["/users/7"], ["/users", "/users/7/x"]],
  "/users/{id:[0-9]{2,3}}": [["/users/12", "/users/123/"], ["/users/1", "/users/ab", "/users/1234"]],
  "/users{/:id}": [["/users", "/users/7"], ["/users7", "/users/7/x"]],
  "/api/*": [["/api", "/api/", "/api/a/b"], ["/apix"]],
  "/api*": [["/api", "/apix", "/api/a"], ["/ap"]],
  "/api/*rest": [["/api/a", "/api/a/b/"], ["/api"]],
  "/api{/*rest}": [["/api", "/api/a/b"], ["/apix"]],
  "/files/:name.json": [["/files/a.json"], ["/files/a.xml"]],
  "/café": [["/caf%C3%A9", "/CAF%C3%89"], ["/cafe"]],
  "/a/@me": [["/a/%40me"], ["/a%2F@me"]],
  "/w/{word:\\p{L}+}": [["/w/%C3%A9"], ["/w/1"]],
  "/a%20b": [["/a%20b"], ["/a%2520b"]],
  "/v1/things\\:batch": [["/v1/things:batch"], ["/v1/thingsX"]],
  "*": [["/", "/a/b"], []],
};

test("both originals' patterns match what they should, and no more", () => {
  for (const [key, [matching, others]] of Object.entries(CASES)) {
    const router = routerOf([key]);
    for (const path of matching) assert.equal(router.all("GET", path).length, 1, `${key} on ${path}`);
    for (const path of others) assert.equal(router.all("GET", path).length, 0, `${key} on ${path}`);
  }
});

test("HEAD matches a GET route, and parameters are decoded once with their case kept", () => {
  const router = routerOf(["get /u/:id/*rest"]);
  assert.deepEqual(router.all("HEAD", "/u/A%2Fb%2541/c/d")[0].params, { id: "A/b%41", rest: "c/d" });
  assert.deepEqual(router.all("POST", "/u/1/c"), []);
});

test("the most specific route is the one that the Go original would pick", () => {
  const ranked = ["GET /u/7", "/u/7", "/u/{id:[0-9]+}", "/u/:id", "/u/*", "/:kind/7", "/*"];
  for (let i = 0; i < ranked.length; i++) {
    assert.equal(routerOf(ranked.slice(i).reverse()).best("GET", "/u/7")[0].value, ranked[i]);
  }
});

test("a pattern that could not work is refused with a way out", () => {
  const refused = {
    users: /starts with \//,
    "GTE /x": /GET/,
    "/x?a=1": /when.query/,
    "/x/(\\d+)": /literal/,
    "/x/{id:[}": /regular/i,
    "/x/{id:[[:digit:]]}": /0-9/,
    "/:a:b": /Write :id/,
  };
  for (const [key, message] of Object.entries(refused)) assert.throws(() => parsePattern(key), message, key);
});

test("the index finds exactly the routes that trying every pattern would, in order", () => {
  const segment = fc.constantFrom(
    "/a",
    "/B",
    "/é",
    "/:p",
    "/{q:[ab]}",
    "/a-:r",
    "{/a}",
    "{/:s}",
    "{.json}",
    "/*t",
    "/",
  );
  const key = fc.tuple(
    fc.constantFrom("", "GET ", "POST "),
    fc.array(segment, { minLength: 1, maxLength: 3 }),
    fc.constantFrom("", "", "*"),
  )
    .map(([method, segments, end]) => method + segments.join("") + end)
    .filter((text) => {
      try {
        return Boolean(parsePattern(text));
      } catch {
        return false;
      }
    });
  const path = fc.array(fc.constantFrom("/a", "/A", "/b", "/%C3%A9", "/a-1", "/a.json", "/"), {
    minLength: 1,
    maxLength: 4,
  }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(
      fc.array(key, { maxLength: 12 }),
      path,
      fc.constantFrom("GET", "HEAD", "POST"),
      (keys, path, method) => {
        const expected = keys.filter((text) =>
          acceptsMethod(parsePattern(text), method) && parsePattern(text).match(matchablePath(path))
        );
        assert.deepEqual(routerOf(keys).all(method, path).map(({ value }) => value), expected);
      },
    ),
    { seed: 5, numRuns: 2000 },
  );
});
