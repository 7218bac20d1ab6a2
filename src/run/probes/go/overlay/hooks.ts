/** A statement that goes in after an anchor, on the same line, so that no line number and no stack's depth changes. */
export type Hook = [anchor: string | RegExp, statement: string];

const inTest = (method: string, statement: string): Hook => [
  new RegExp(String.raw`^func \(c \*common\) ${method} \{`, "m"),
  statement,
];

/**
 * The files of the standard library that change. The first of each package also gets the probe's files for that package at
 * its end: a tool that reads the source from disk, as a code generator does, would not find a file that was only added.
 */
export const HOOKS: Record<string, Hook[]> = {
  "runtime/proc.go": [["newg.ancestors = saveAncestors(callergp)", "; chaosInherit(newg, callergp)"]],
  // At the struct's end, since some libraries know the offsets of its fields.
  "runtime/runtime2.go": [[/^type g struct \{\n[^]*?\n(?=\})/m, "chaos chaosGoroutine"]],
  "runtime/time.go": [["func timeSleep(ns int64) {", "ChaosTimer(ns)"]],
  "time/sleep.go": [["func NewTimer(d Duration) *Timer {", "chaosTimer(d)"]],
  "context/context.go": [["func WithValue(parent Context, key, val any) Context {", "chaosValue(parent, key, val)"]],
  "internal/nettrace/nettrace.go": [],
  "net/dial.go": [[
    "func (d *Dialer) DialContext(ctx context.Context, network, address string) (Conn, error) {",
    "if conn, ok, err := d.chaosDial(ctx, network, address); ok { return conn, err }",
  ]],
  "net/tcpsock_posix.go": [[
    "func (sl *sysListener) listenTCPProto(ctx context.Context, laddr *TCPAddr, proto int) (*TCPListener, error) {",
    "chaosListen(laddr)",
  ]],
  "crypto/tls/handshake_client.go": [
    ["func (c *Conn) clientHandshake(ctx context.Context) (err error) {", "defer c.chaosHandshake()()"],
    [
      "func (c *Conn) verifyServerCertificate(certificates [][]byte) error {",
      "if ok, err := c.chaosVerify(certificates); ok { return err }",
    ],
  ],
  "net/http/httptrace/trace.go": [[
    "func ContextClientTrace(ctx context.Context) *ClientTrace {",
    "if trace := chaosTrace(ctx); trace != nil { return trace }",
  ]],
  "net/http/transport.go": [
    [/^func \(t \*Transport\) roundTrip\(req \*Request\) .*\{/m, "defer t.chaosRoundTrip(req)()"],
    [/^func \(t \*Transport\) connectMethodForRequest\(.*\) \(cm connectMethod, .*\{/m, "defer chaosHideProxy(&cm)"],
    [/^func \(t \*Transport\) dialConn\(.*, cm connectMethod\b.*\{/m, "defer t.chaosDialConn(cm)()"],
  ],
  "net/http/client.go": [[
    /^func send\(ireq \*Request, rt RoundTripper, deadline time.Time\) \(resp \*Response, .*\{/m,
    "defer chaosSend(ireq, rt, deadline)(&resp); rt, chaosEnd := chaosMocked(rt); defer chaosEnd()",
  ]],
  "testing/testing.go": [
    [/^func MainStart\(.*\{/m, "chaosMain(&tests, &benchmarks, &fuzzTargets, &examples)"],
    ["func (m *M) startAlarm() time.Time {", "chaosLiftLimit(); chaosRepeat()"],
    ["func tRunner(t *T, fn func(t *T)) {", "t.chaosStart(fn)"],
    ["func (t *T) Parallel() {", "defer t.chaosPause()()"],
    ["doPanic := func(err any) {", "t.chaosPanic(err)"],
    ["func (t *T) report() {", "t.chaosEnd()"],
    inTest(String.raw`runCleanup\(.*`, "c.chaosCleanUp()"),
    inTest(String.raw`log\(s string.*`, "c.chaosLog(s)"),
    inTest(String.raw`Fail\(\)`, "c.chaosFail()"),
    ...["Error", "Errorf", "Fatal", "Fatalf"].map((name) => inTest(String.raw`${name}\(.*`, "c.chaosArguments(args)")),
  ],
  "testing/match.go": [[
    "func (m *matcher) fullName(c *common, subname string) (name string, ok, partial bool) {",
    "defer chaosMatch(c, &name, &ok)",
  ]],
  "testing/fuzz.go": [
    ["func fRunner(f *F, fn func(*F)) {", "f.chaosStart(fn)"],
    ["doPanic := func(err any) {", "f.chaosPanic(err)"],
    ["func (f *F) report() {", "f.chaosEnd()"],
  ],
  "testing/run_example.go": [["func runExample(eg InternalExample) (ok bool) {", "defer chaosExample(eg)(&ok)"]],
};
