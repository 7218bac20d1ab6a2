import assert from "node:assert/strict";
import { whereLimitIsTaken } from "../../src/sweep/checks/callers_limit.ts";

/** Each line that ends in `<` is a site, the innermost first. */
function isCallers(extension, source, origin = {}) {
  const lines = source.split("\n").map((line) => line.trim());
  const sites = lines.flatMap((line, i) => line.endsWith("<") ? `api.${extension}:${i + 1}` : []);
  const record = { origin: { sites, testSite: "test:1", timeoutMs: null, ...origin } };
  const plain = lines.map((line) => line.replace(/ <$/, ""));
  return whereLimitIsTaken(record, { linesOfFile: () => plain }) !== undefined;
}

const GO = `func Get(ctx context.Context) error {
  req, _ := http.NewRequestWithContext(ctx, "GET", url, nil)
  // See this function:
  if req != nil {
    client.Do(req) <`;

const CLASS = `class Client:
  def __init__(
    self, url, timeout=None,
  ):
    self.timeout = timeout
  def get(self):
    return requests.get(self.url, timeout=self.timeout) <`;

const HELPER = `export async function get(url, { signal } = {}) {
  if (url) {
    return fetch(url, { signal }); <`;

Deno.test("a wait is its caller's to limit where the test could have passed a limit in", () => {
  const callers = [
    ["go", GO],
    ["go", "func (s *Service) Diff(ctx context.Context) error {\n_, err := s.sdk.Get(ctx, s.id) <"],
    ["py", CLASS],
    ["py", `"""Use it so:\nclient = Client(URL)\n"""\n${CLASS}`],
    ["js", HELPER, { timeoutMs: 300_000, isLastResort: true }],
    ["py", CLASS.replace("timeout=None", "**options").replace("timeout=self.timeout", "**self.options")],
    ["py", "def get(url, timeout=None):\nreturn requests.get(url, timeout=timeout) <"],
    ["js", HELPER],
    ["js", "async revoke(token, httpOptions) {\nreturn this.client.post(token, httpOptions); <"],
  ];
  const own = [
    ["go", "func (s *Service) Diff(ctx context.Context) error {\n_, err := s.sdk.Get(s.id) <"],
    ["go", `package main\n${GO}`],
    ["go", GO.replace("WithContext(ctx, ", "(")],
    ["go", `${GO}\nfunc Refresh() {\nGet(context.Background()) <`],
    ["py", `${CLASS}\ndef prices():\nreturn Client(URL).get() <`],
    ["py", CLASS.replace(", timeout=None", "")],
    ["py", CLASS.replace("timeout=None", "timeout: float = 5")],
    ["py", "def get(url, timeout=None):\nreturn requests.get(url) <"],
    ["js", `${HELPER}\nexport function prices() {\nreturn get(URL); <`],
    ["js", HELPER, { testSite: null }],
    ["js", HELPER, { timeoutMs: 500 }],
  ];
  assert.deepEqual([...callers, ...own].filter((one) => isCallers(...one)), callers);
});
