import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { cli } from "../../clients/support.ts";
import { ROOT } from "../../support/processes.ts";
import { test } from "../../support/world.ts";
import { resultsOf } from "../../sweep/support.ts";
import { NEEDS_GO } from "../go/support.ts";

test("a sweep finds the bug behind a RoundTripper that answers once, and blames nobody for its refusal", async (t) => {
  cpSync(`${ROOT}tests/probes/mocks/go`, t.dir, { recursive: true });
  const { output } = await cli(t, ["sweep", "--faults", "error,lost-answer", "--", "go", "test"]);
  const { bugs, outcomes } = resultsOf(t);
  assert.deepEqual(bugs, ["duplicate-write shop.go:13"], output);
  assert.deepEqual(outcomes, {
    "POST /payments error": "survived",
    "POST /payments lost-answer": "FINDING",
    "GET /prices error": "failed",
    "GET /prices lost-answer": "failed",
  });
}, NEEDS_GO);

test("a client that the test brings has no timeout, which is only advice", async (t) => {
  cpSync(`${ROOT}tests/probes/mocks/go`, t.dir, { recursive: true });
  const flags = ["--faults", "hang", "--only", "POST /payments", "--timeout", "2s"];
  const { output } = await cli(t, ["sweep", ...flags, "--", "go", "test"]);
  const { bugs, advice } = resultsOf(t);
  assert.deepEqual([bugs, advice], [[], ["hang shop.go:13"]], output);
}, NEEDS_GO);

for (const [name, ...modules] of [["Httpmock"], ["Httpmock", "github.com/jarcoal/httpmock@v1.0.5"], ["Gock"]]) {
  test(
    `${name}${
      modules.length > 0 ? ", of its oldest release," : ""
    } answers the retry of a call that it was asked for once`,
    async (t) => {
      cpSync(`${ROOT}tests/probes/mocks/go`, t.dir, { recursive: true });
      for (const module of modules) execFileSync("go", ["get", module], { cwd: t.dir, stdio: "ignore" });
      const command = ["go", "test", "./libraries", "-run", name];
      const { output } = await cli(t, ["sweep", "--faults", "error,lost-answer", "--", ...command]);
      const { bugs, outcomes } = resultsOf(t);
      assert.deepEqual(bugs, ["duplicate-write shop.go:13"], output);
      assert.deepEqual(outcomes, { "POST /payments error": "survived", "POST /payments lost-answer": "FINDING" });
    },
    NEEDS_GO,
  );
}

test(
  "the next line of a test that goes on after a failure is no retry, and a bare failure no wrong result",
  async (t) => {
    cpSync(`${ROOT}tests/probes/mocks/go`, t.dir, { recursive: true });
    const command = ["go", "test", "./libraries", "-run", "GoesOn"];
    const { output } = await cli(t, ["sweep", "--faults", "rate-limit,lost-answer", "--", ...command]);
    const { bugs, advice, report } = resultsOf(t);
    assert.deepEqual([bugs, advice.filter((one) => one.startsWith("wrong-result"))], [[], []], output);
    assert.deepEqual(report.trials.map(({ timeline }) => timeline.length), [1, 1]);
  },
  NEEDS_GO,
);

test("a call or a panic after a test has reported its failure is no bug of the app's", async (t) => {
  cpSync(`${ROOT}tests/probes/mocks/go`, t.dir, { recursive: true });
  const command = ["go", "test", "./libraries", "-run", "CallsAgain"];
  const { output } = await cli(t, ["sweep", "--faults", "rate-limit,lost-answer", "--", ...command]);
  const { bugs, report } = resultsOf(t);
  assert.deepEqual([bugs, report.trials.map(({ outcome }) => outcome)], [[], ["failed", "failed"]], output);
}, NEEDS_GO);

test("a mock is swept beneath the app's own RoundTrippers, whose retries meet the fault", async (t) => {
  cpSync(`${ROOT}tests/probes/mocks/go`, t.dir, { recursive: true });
  const { output } = await cli(t, ["sweep", "--faults", "error,lost-answer", "--", "go", "test", "./wrapped"]);
  const { bugs, outcomes, report } = resultsOf(t);
  assert.deepEqual(bugs, ["duplicate-write wrapped/wrapped.go:15"], output);
  assert.equal(outcomes["POST /payments error"], "survived");
  assert.equal(outcomes["POST /search error"], "survived");
  assert.equal(report.notSwept.length, 1, "only the 500 that the mock gives on purpose");
}, NEEDS_GO);

test("a request that is still waiting is a hang, whatever else its mock has refused", async (t) => {
  cpSync(`${ROOT}tests/probes/mocks/go`, t.dir, { recursive: true });
  const command = ["go", "test", "./libraries", "-run", "RefusedFirst"];
  const { output } = await cli(t, ["sweep", "--faults", "hang", "--timeout", "2s", "--", ...command]);
  assert.deepEqual(resultsOf(t).bugs, ["hang shop.go:13"], output);
}, NEEDS_GO);
