import assert from "node:assert/strict";
import fc from "fast-check";
import { isSecretName, redactHeaders, redactUrl } from "../../src/base/redact/redact.ts";
import { redactBody } from "../../src/base/redact/body.ts";

const names = (text) => text.trim().split(/\s+/);

Deno.test("credentials are known by name, and what only sounds like one is not", () => {
  const cases = {
    query: [
      `key sig jwt code access_key X-Amz-Credential X-Amz-Security-Token AWSAccessKeyId passwd pwd db_pwd pass PHPSESSID
       auth api_key apikey code_verifier client_assertion reset_token subscription-key nextAuthToken user%5Bpassword%5D`,
      `pageToken nextPageToken NextToken page_token continuation-token max_tokens maxOutputTokens country_code
       sort_key keyword design author passenger bypass`,
    ],
    header: [
      "Ocp-Apim-Subscription-Key X-Auth-Key X-Session-Id x-functions-key X-Auth X-Goog-IAP-JWT-Assertion Cookie",
      `Idempotency-Key Sec-WebSocket-Key Access-Control-Allow-Credentials x-ratelimit-remaining-tokens WWW-Authenticate
       anthropic-ratelimit-input-tokens-limit Keep-Alive x-ms-continuation X-Amz-SignedHeaders`,
    ],
    text: ["passwd pwd DB_PASS", "PASS AssertionError auth code"],
    member: [
      "password passwd pwd MYSQL_PWD refresh_token privateKey sessionId cvc credentials",
      "code key token_type prompt_tokens_details cache_read_input_tokens OLDPWD session",
    ],
  };
  for (const [place, [secret, plain]] of Object.entries(cases)) {
    assert.deepEqual(names(secret).filter((name) => !isSecretName(name, place)), []);
    assert.deepEqual(names(plain).filter((name) => isSecretName(name, place)), []);
  }
});

Deno.test("a credential is found within another value, however that is encoded", () => {
  const encode = encodeURIComponent;
  const inner = ["/cb?code=hunter2", "token=hunter2", '{"password": "hunter2"}', "https://me:hunter2@a.test/"];
  for (const value of [...inner.map(encode), ...inner.map(encode).map(encode), `100%${encode(inner[0])}`, inner[0]]) {
    assert.equal(redactUrl(`/a?keep=1&next=${value}&b=2`), "/a?keep=1&next=[redacted]&b=2");
  }
  for (const url of ["/a?next=%2Fb%3Fpage%3D2", "/a?q=secret&cursor=dG9rZW4=", "/@me/a;v=1", "/a?q=token"]) {
    assert.equal(redactUrl(url), url);
  }
  const headers = ["Refresh", "0; url=/in?jwt=hunter2", "Location", "https://me:hunter2@a.test/a;jsessionid=hunter2"];
  headers.push("HX-Current-URL", "http://a.test/?token=hunter2", "X-Original-URI", "/a?key=hunter2");
  assert.doesNotMatch(redactHeaders(headers).join(), /hunter2/);
});

Deno.test("a body loses its credentials and nothing else, even if it is cut off", () => {
  const part = (name, value) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
  const cases = [
    ["json", '{ "id": 12345678901234567890, "pass\\u0077ord" : "hunter2", "code": "E1", "token": null }'],
    ["json", '{"a":[{"apiKey":"hunter2"}],"url":"https://a.test/f?sig=hunter2&n=1","in":"{\\"pwd\\":\\"hunter2\\"}"}'],
    ["form", "user=me&passwd=hunter2&card%5Bcvc%5D=hunter2&max_tokens=5"],
    ["form", '{"password":"hunter2"}'],
    ["text", "access_token=hunter2&scope=repo"],
    ["sse", 'id: /*\ndata: {"secret":"hunter2"}\n\ndata: "open\n\ndata: {"jwt":"hunter2"}\n\n'],
    ["text", '<a><w:Password Type="x">hunter2</w:Password><Token/> <b>1</b></a>'],
    ["json", '{"query":"mutation { login(user: \\"me\\", password: \\"hunter2\\") { token } }"}'],
    ["text", 'mutation { login(password: "hunter2", token: $token) { id } }'],
    ["json", '{"error":"GET https://a.test/?key=hunter2 failed: code=7","sent":"a=1&client_secret=hunter2"}'],
    ["json", '{"error":"bad token: ","cursor":"dG9rZW4=","n":1}'],
    ["text", "Cannot GET /a?api_key=hunter2\nuser=me\npassword=hunter2\n"],
    ["text", '<in user="me" password="hunter2"><To>https://a.test/?a=1&amp;sig=hunter2</To></in>'],
    ["text", '<meta name="csrf-token" content="hunter2"><meta name="csrf-param" content="authenticity_token">'],
    ["text", "db:\r\n  user: me\r\n  password: hunter2\r\n  token: null\r\nTokenError: expired\r\n"],
    ["text", "- private_key: |\n    hunter2\n\n    hunter2\n  id: 1\n- name: DB_PASSWORD\n  value: hunter2\n"],
    ["text", 'password:   "hunter2" # old\nsecret: ""\ntoken: ${TOKEN}\n'],
    ["text", "[db]\napi_key = hunter2\nuser = me\n"],
    ["json", '{"error":"token: expired","authentication":"hunter2"}'],
    ["multipart", `${part("next", "https://a.test/?token=hunter2")}--b--\r\n`],
    ["multipart", `${part("user", "me")}${part("password", "hunter2")}--b--\r\n`],
  ];
  for (const [kind, text] of cases) {
    assert.equal(redactBody(text, kind, "b"), text.replaceAll("hunter2", "[redacted]"));
    for (let end = 0; end < text.length; end++) assert.doesNotMatch(redactBody(text.slice(0, end), kind, "b"), /hun/);
  }
  assert.equal(
    redactBody('{"auth":{"a":["}"]},"otp":123,"n":1}', "json"),
    '{"auth":"[redacted]","otp":"[redacted]","n":1}',
  );
});

Deno.test("valid JSON stays valid when it is redacted", () => {
  const value = fc.record({ before: fc.jsonValue(), password: fc.jsonValue(), after: fc.jsonValue() });
  fc.assert(
    fc.property(value, (given) => {
      assert.deepEqual(Object.keys(JSON.parse(redactBody(JSON.stringify(given), "json"))), Object.keys(given));
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("a credential is found before its meta tag's name, in YAML within JSON, and in Authentication", () => {
  for (const text of ["<meta content='hunter2' name=_csrf>", '{"file":"user: me\\npassword: hunter2\\n"}']) {
    assert.equal(redactBody(text, "text"), text.replace("hunter2", "[redacted]"));
  }
  const headers = ["Authentication", "hunter2", "X-XSRF", "hunter2", "WWW-Authenticate", "Basic"];
  assert.equal(redactHeaders(headers).join(), headers.join().replaceAll("hunter2", "[redacted]"));
});
