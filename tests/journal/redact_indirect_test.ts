import assert from "node:assert/strict";
import { REDACTED, redactHeaders } from "../../src/base/redact/redact.ts";
import { redactBody } from "../../src/base/redact/body.ts";

/** In each sample, § stands for a credential. All else must stay. */
function check(redact, samples, secret = "hunter2") {
  for (const sample of samples) {
    assert.deepEqual(redact(sample.replaceAll("§", secret)), sample.replaceAll("§", REDACTED));
  }
}

const body = (text) => redactBody(text, "text");
const subprotocols = (list) => redactHeaders(["Sec-WebSocket-Protocol", list])[1];

Deno.test("the value of a pair is redacted when its name is a credential's", () => {
  check(body, [
    `[{"name":"Authorization","value":"§"},{"name":"Accept","value":"*/*"},{"value":"alone"}]`,
    `[{"value":"§","name":"X-Session"},{"value":"en","name":"lang"},{"name":"token"}]`,
    `{\n  "Key": "DB_PASSWORD",\n  "Type": "text",\n  "Value": "§"\n}`,
    `{'name': 'Cookie', 'value': '§'}`,
    `<add key="ApiKey" value="§"/><add key="Mode" value="fast"/>`,
    JSON.stringify({ har: `{"name":"Cookie","value":"§"}` }),
    `[{"name":"Cookie dough","value":3},{"name":"max_tokens","value":5},{"name":"token","value":null}]`,
  ]);
});

Deno.test("a value in single quotes is redacted, and an apostrophe opens none", () => {
  const samples = [
    `{'user': 'ann', 'password': '§', 'token': ''}`,
    `<login user='ann' password='§'/>`,
    `it's { apiKey: '§' }, isn't it`,
    `['secret' => '§']`,
    `{"token": '§', "n": 1}`,
    `the token's gone. Unexpected token: '<'`,
  ];
  for (const secret of ["hunter2", `a "b\\' c`]) check(body, samples, secret);
  check(body, [`{"error":"bad password: '§'","n":1}`]);
});

Deno.test("a token offered as a WebSocket subprotocol is redacted, and the protocols stay", () => {
  check(subprotocols, [
    "graphql-transport-ws, v12.stomp,mqttv3.1, v4.channel.k8s.io",
    "Bearer, §, chat",
    "access_token,§",
  ]);
  for (
    const token of [
      "base64url.bearer.authorization.k8s.io.aHVudGVyMg",
      "openai-insecure-api-key.sk-1",
      "eyJhbGciOiJub25lIn0.e30.",
      "123e4567-e89b-12d3-a456-426614174000",
      "0123456789abcdef0123456789abcdef",
    ]
  ) check(subprotocols, ["chat, §, json"], token);
});
