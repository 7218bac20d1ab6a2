import assert from "node:assert/strict";
import { redactOutput } from "../../src/base/redact/output.ts";
import { test } from "../support/world.ts";
import { sweep } from "./support.ts";

/** What is between « and » is to go. */
function check(marked, env = {}) {
  assert.equal(redactOutput(marked.replace(/[«»]/g, ""), env), marked.replace(/«.*?»/g, "[redacted]"));
}

test("a value that is named like a credential goes whole, however it is quoted", () => {
  for (
    const marked of [
      `cfg {"client_secret":"«hunter2 two words»","user":"ann"}`,
      String.raw`{"password": "«a \"b\", c;\\»", "n": 1}`,
      String.raw`"{\"password\":\"«a \\\"b\\\" c»\",\"n\":1}"`,
      `{ apiKey: '«it"s & more»', n: 1 } {'token': b'«a b»'}`,
      `at password="«two words»" and secret = '«a b»' and "token" => "«c d»" end`,
      `saw token: "«never closed»\nnext line`,
      `db:\n  password: «two words»\n  user: ann`,
      `> Cookie: «a=1; b=2»\r\nsent Authorization: «Digest user="a", response="b"»\r\n`,
      `sent "authorization":"Bearer «abc»" and map[Token:«[a b]» Accept:[*/*]]`,
      `GET /a?token=«abc»&page=2 password=«x» next`,
      `a_name_that_is_far_longer_than_most_names_are_secret=«x»`,
    ]
  ) check(marked);
});

test("a URL loses its credentials, and nothing else", () => {
  for (
    const marked of [
      "postgres://u:«dbpassw0rd»@h/db redis://:«p»@h:6379",
      "amqp://ann@corp:«p@ss:w#rd»@h/v mysql://u:«a/b+c=»@h",
      "https://«ghp_abc»@example.test/r https://«sk_abc»:@example.test",
      `http://h:80/u/a@b.c http://[::1]:80/a@b ssh://git@h/r ["http://h:80","a@b.c"]`,
    ]
  ) check(marked);
  check("login failed for «dbpassw0rd»", { DATABASE_URL: "postgres://u:dbpassw0rd@h/db" });
});

test("a known credential does not hide another", () => {
  check(`{"«password»":"«another one»"} token=«two words»`, { DB_PASSWORD: "password", MY_TOKEN: "two words" });
});

test("a long run of near misses is got through", () => {
  for (const piece of ["a", " ", "\\", "://", "://a:", "://a:b/", "http://a", 'token:"', "token=[", "token: ", "a "]) {
    for (const lead of ["@", '@ token:"', "@ token", "@ x://u:"]) {
      assert.ok(redactOutput(lead + piece.repeat(2 ** 18 / piece.length), {}).startsWith("@"));
    }
  }
});

test("a call that is not swept is listed without the password in its URL", async (t) => {
  const program = `test("finds", () => {
    emit("unswept", { what: "GET https://ada:hunter2@api.test/users", why: "its mock refuses it", frames: [] });
    return call("/a");
  });`;
  const { report, output } = await sweep(t, program, ["--faults", "error"]);
  assert.deepEqual(report.notSwept.map(({ what }) => what), ["GET https://api.test/users"]);
  assert.doesNotMatch(output, /hunter2/);
});
