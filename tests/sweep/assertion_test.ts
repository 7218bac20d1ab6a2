// Assertions in the words of each language's runners.
import assert from "node:assert/strict";
import { Assertion } from "../../src/sweep/checks/assertion.ts";
import { isDeclaredToGiveResponse, keepsError, returnsResponse } from "../../src/sweep/checks/handlers.ts";
import { test } from "../support/world.ts";

function read(line, message, sides = [], type = "AssertionError") {
  const [actual, expected] = sides;
  const error = { type, message, actual, expected, frames: [], causes: [], sites: [], testSite: "test:1" };
  const assertion = new Assertion(error, { lineAt: () => line });
  if (assertion.isAboutMock) return "mock";
  if (assertion.isGranted) return "granted";
  return assertion.showsFailure ? "honest" : assertion.isPartial ? "partial" : "wrong";
}

const go = (message) => ["t.Errorf(…)", message, [], "assertion"];

const CASES = {
  honest: [
    ["assert 'Ada' in page", "assert 'Ada' in '<h1>Something went wrong</h1>'"],
    ["expect(sync()).toEqual(all)", "not equal", ["{ names: ['a'], failed: 1 }", "{ names: ['a', 'b'], failed: 0 }"]],
    ["assert response.status_code == 200", "assert 503 == 200", ["503", "200"]],
    ["assert 200 == response.status_code", "assert 200 == 502", ["200", "502"]],
    ["assert (", "assert 429 == 200", ["429", "200"]],
    ["assert page.status_code == 200", "assert 302 == 200", ["302", "200"]],
    ["assert result.exit_code == 0", "assert 1 == 0", ["1", "0"]],
    ["assert city('ines') == 'Porto'", "assert None == 'Porto'", ["None", "'Porto'"]],
    ["assert send(mail)", "assert False\n +  where False = send('hi')"],
    ["assert 'Ada' in body", "assert 'Ada' in 'Sorry, try later'"],
    ["assert r.json() == user", "assert {'detail': 'x'} == {}\n + where json = <Response [502]>.json", [
      "{'detail': 'x'}",
      "{}",
    ]],
    ["assert verify(key) == Result.VERIFIED", "", ["<Result.UNVERIFIED: 2>", "<Result.VERIFIED: 3>"]],
    ["assert not report.errors", "assert not ['x']"],
    ["assert stats.failed == 0", "assert 12.0 == 0", ["12.0", "0"]],
    ["expect(list).toEqual(all)", "", ["{ items: [ 1 ], isPartial: true }", "{ items: [ 1, 2 ], isPartial: false }"]],
    ["expect(bus).toEqual(next)", "", ["{ minutes: 6, live: false }", "{ minutes: 4, live: true }"]],
    ["expect(price).toBe(9)", "", ["undefined", "9"]],
    [
      "await expect(find('x')).rejects.toThrow(limited)",
      "expected [Function] to throw error including 'Limited' but got 'HTTP 503'",
      ["HTTP 503", "Limited"],
    ],
    ["await expect(", 'expect(received).rejects.toThrow(expected)\n\nReceived message: "terminated"'],
    ["return expect(find('x')).to.be.rejectedWith('Limited')", "but got 'Upstream said no'"],
    go("got status 502, want 200"),
    go("Error Trace:\ta_test.go:9\n\tError:      \tNot equal: \n\texpected: 200\n\tactual  : 503\n\tTest: TestA"),
    go("Find() = <nil>, want a user"),
    ["require.False(t, retry)", "Error:\tShould be false", [], "assertion"],
  ],
  wrong: [
    ["assert tracks(7, timeout=2) == ['a']", "assert [] == ['a']", ["[]", "['a']"]],
    ["assert total(cart) == 900", "assert 500 == 900", ["500", "900"]],
    ["assert 'mal' not in names", "assert 'mal' not in ['ada', 'mal']"],
    ["expect(page).toEqual(all)", "", ["{ items: [], next: null }", "{ items: [ 1 ], next: null }"]],
    ["self.assertEqual(recipients(url), ['ada'])", "Lists differ", ["['ada', 'mal']", "['ada']"]],
    ["expect(orders.rejected).toEqual(['a'])", "", ["[]", "['a']"]],
    go("got [a b], want [a]"),
    go("Usable() = [a b], <nil>; want [a]"),
    go('Error Trace:\ta_test.go:9\n\tError:      \t"[]" should have 3 item(s), but has 0\n\tTest: TestFailover'),
  ],
  partial: [
    ["assert levels() == [1.5, 2.5]", "", ["[1.5]", "[1.5, 2.5]"]],
    ["assert.equal(reply, whole)", "", ["Your parcel", "Your parcel ships on Monday."]],
  ],
  granted: [
    ["assert response.status_code == 403", "assert 200 == 403", ["200", "403"]],
    ["with pytest.raises(PermissionError):", "DID NOT RAISE <class 'PermissionError'>"],
    ["await assert.rejects(enter(guest))", "Missing expected rejection."],
    ["expect(() => enter(guest)).toThrow()", "expected [Function] to throw an error"],
    ["assert not allowed(guest)", "assert not True"],
    go("got true, want false"),
    ["require.False(t, allowed)", "Error:\tShould be false", [], "assertion"],
  ],
  mock: [
    ["assert len(server.requests) == 1", "assert 0 == 1", ["0", "1"]],
    ["expect(handler).toHaveBeenCalledTimes(1)", "expect(jest.fn()).toHaveBeenCalledTimes(expected)"],
    ["assert route.call_count == 1", "assert 2 == 1", ["2", "1"]],
    ["assert.deepEqual(received, [order])", "", ["[]", "[ 1 ]"]],
    go("server calls: got 0, want 1"),
  ],
};

for (const [reading, cases] of Object.entries(CASES)) {
  test(`assertions that read as ${reading}`, () => {
    assert.deepEqual(cases.filter((one) => read(...one) !== reading).map((one) => [read(...one), ...one]), []);
  });
}

test("a handler keeps its error if it returns or stores it, and the outermost one counts", () => {
  const keeps = (...functions) => keepsError(functions, { linesFrom: (text) => text.split("\n") });
  const kept = [
    "await get();\n} catch (error) {\nreturn { ok: false, items: [], error };",
    "try { await get() } catch (e) { state.status = 'bad'; state.error = e.message; }",
    "get().catch((e) => done(e))",
    "get()\nexcept HTTPError as problem:\nreturn Result(reason=str(problem))",
  ];
  const dropped = [
    "get()\nexcept HTTPError:\nreturn []",
    "get().catch(() => [])",
    "await get();\n} catch {\nreturn [];",
    "await get();\n} catch (error) {\nif (error.status === 401) throw error;\nreturn []; // error",
    "get()\nexcept HTTPError as e:\nlogger.debug(e)\nreturn 0\n\ndef other(e):\nreturn e",
    "get()\ndef other():\ntry:\nexcept HTTPError as e:\nreturn e",
  ];
  assert.deepEqual([...kept, ...dropped].filter((one) => keeps(one)), kept);
  assert.deepEqual([keeps(kept[0], dropped[0]), keeps(dropped[3], kept[0], "caller()")], [false, true]);
});

test("a response is handed on if every function on the way returns it, and none its body", () => {
  const hands = (...functions) => returnsResponse(functions, { linesFrom: (text) => text.split("\n") });
  const post = "response = await self.client.post(\nurl,\n)\nreturn response";
  const handed = [[post], [post, "answer = await self.post(url)\nreturn self.wrap(answer)"], ["return fetch(url);"]];
  const read = [
    [post, "return self.post(url).text"],
    ["const response = await fetch(url);\nreturn response.json();"],
    ["response = get(url)\nsave(response)\ndef other(response):\nreturn response"],
  ];
  assert.deepEqual([...handed, ...read].filter((one) => hands(...one)), handed);
});

test("a function's declared result shows that it gives the response itself", () => {
  const gives = ([extension, signature]) =>
    isDeclaredToGiveResponse([`api.${extension}:2`], { linesOfFile: () => [signature, "send()"] });
  const responses = [
    ["go", "func (c *Client) Do(req *http.Request) (*http.Response, error) {"],
    ["py", "def get(self, url: str) -> requests.Response:"],
    ["ts", "export async function get(url: string): Promise<Response> {"],
  ];
  const others = [
    ["go", "func parse(res *http.Response) (*User, error) {"],
    ["py", "def get(self, url: str) -> SearchResponse:"],
    ["ts", "export async function get(url: string): Promise<UserResponse> {"],
  ];
  assert.deepEqual([...responses, ...others].filter(gives), responses);
});
