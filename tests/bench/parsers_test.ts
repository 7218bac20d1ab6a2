import assert from "node:assert/strict";
import { parseH2load } from "../../bench/load/h2load.ts";
import { parseHey } from "../../bench/load/hey.ts";
import { parseWrk } from "../../bench/load/wrk.ts";
import { parseStat } from "../../bench/servers/usage.ts";

function wrkOutput(errors = ""): string {
  return `Running 1s test @ http://127.0.0.1:5000/api/hello
  1 threads and 50 connections
  Thread Stats   Avg      Stdev     Max   +/- Stdev
    Latency     5.10ms    2.00ms   1.30s    99.50%
    Req/Sec     9.40k   700.00    10.50k    50.00%
  Latency Distribution
     50%  500.00us
     75%    6.00ms
     90%    8.00ms
     99%    1.25s 
  9360 requests in 1.00s, 2.10MB read
${errors}Requests/sec:   9351.25
Transfer/sec:      2.10MB
`;
}

Deno.test("wrk's times come out in milliseconds, whatever their unit", () => {
  assert.deepEqual(parseWrk(wrkOutput()), { requests: 9360, rps: 9351.25, p50: 0.5, p99: 1250, errors: 0 });
});

Deno.test("wrk's socket errors and bad statuses all count", () => {
  const errors = "  Socket errors: connect 1, read 20, write 300, timeout 4000\n  Non-2xx or 3xx responses: 50000\n";
  assert.equal(parseWrk(wrkOutput(errors)).errors, 54_321);
});

Deno.test("hey's report keeps only the 200s, and runs to the last of them", () => {
  const csv = `response-time,DNS+dialup,DNS,Request-write,Response-delay,Response-read,status-code,offset
0.2500,0.0001,0.0000,0.0000,0.2400,0.0001,200,0.2500
0.0010,0.0001,0.0000,0.0000,0.0008,0.0001,502,0.0100
0.1250,0.0001,0.0000,0.0000,0.1200,0.0001,200,0.0000
`;
  assert.deepEqual(parseHey(csv), { timesMs: [250, 125], rps: 4 });
});

Deno.test("output that is no report is an error that quotes it", () => {
  assert.throws(() => parseWrk("unable to connect"), /wrk gave no report: unable to connect/);
  assert.throws(() => parseHey("Usage: hey"), /hey gave no report: Usage/);
});

Deno.test("a process's name may hold spaces and brackets", () => {
  const stat = "42 (a (b) c) S 1 40 40 0 -1 4194304 100 0 0 0 150 25 7 7 20 0 4 0 1000";
  assert.deepEqual(parseStat(stat), { group: 40, cpuUs: 1_750_000 });
});

Deno.test("h2load's bad statuses count as failures", () => {
  const text = `finished in 3.83s, 5220.97 req/s, 212.69KB/s
requests: 200 total, 200 started, 200 done, 197 succeeded, 3 failed, 1 errored, 0 timeout
status codes: 195 2xx, 2 3xx, 0 4xx, 2 5xx
traffic: 8.14KB (8342) total, 981B (981) headers (space savings 94.82%), 1.56KB (1600) data`;
  assert.deepEqual(parseH2load(text), { rps: 5220.97, failed: 5, bodyBytes: 1600 });
});
