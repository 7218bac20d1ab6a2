// The verdict on real retry logic. Hot loops are left to the timelines, since a busy machine would slow them down.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import process from "node:process";
import { launch, ROOT } from "../support/processes.ts";
import { test } from "../support/world.ts";
import { FAULTS, mockApi } from "./api.ts";

const [LOST, LATE, DOWN, LIMIT, SLOW] = Object.keys(FAULTS);

/** A client, the faults that it meets, and how many commits each must leave. */
const WRITERS = {
  node: [
    ["ky with a key", [LOST, LATE, SLOW, DOWN], 1],
    ["ky with a key in the body", [LOST], 1],
    ["ky with no key", [LOST, LATE, SLOW], 2],
    ["ky with no key", [DOWN], 1],
    ["ky with a fresh key in the body", [LOST], 2],
    ["ky uploading a form", [LOST], 2],
    ["ky uploading a form with a key", [LOST], 1],
    ["ky reading", [LOST, DOWN, LIMIT], 0],
    ["got with a key", [LOST, LATE, SLOW], 1],
    ["got with no key", [LOST, LATE, SLOW], 2],
    ["got reading", [LOST, LIMIT], 0],
    ["axios-retry with a key", [LOST, LATE, SLOW], 1],
    ["axios-retry with no key", [LOST, LATE, SLOW], 2],
    ["axios-retry reading", [DOWN, LIMIT], 0],
    ["Stripe with its own retries", [LOST, LATE, SLOW, DOWN], 1],
    ["Stripe in a retry loop", [LATE, SLOW], 2],
    ["OpenAI with a key", [LOST, SLOW, LIMIT], 1],
    ["OpenAI as it comes", [LOST, LATE, SLOW], 2],
    ["OpenAI as it comes", [DOWN, LIMIT], 1],
    ["OpenAI asking a model", [LOST, LATE], 0],
    ["SQS with a deduplication id", [LOST, LATE], 1],
    ["SQS sending", [LOST, LATE], 2],
    ["SQS listing", [LOST, LATE], 0],
  ],
  python3: [
    ["urllib3 with a key", [LOST, LATE, SLOW], 1],
    ["urllib3 with no key", [LOST, LATE, SLOW], 2],
    ["urllib3 reading", [LOST, LIMIT], 0],
  ],
};

const IMPATIENT = {
  node: ["ky capping Retry-After", "got with a fixed delay", "axios-retry with a fixed delay"],
  python3: ["urllib3 deaf to Retry-After"],
};

const ENV = { AWS_EC2_METADATA_DISABLED: "true", AWS_CONFIG_FILE: "/dev/null", NO_PROXY: "*", no_proxy: "*" };

const hasUrllib3 = process.env.CI || spawnSync("python3", ["-c", "import urllib3"]).status === 0;

for (const [program, script] of [["node", "clients.mjs"], ["python3", "clients.py"]]) {
  test(
    `clients on ${program} get a finding exactly when the upstream committed twice, or they did not wait`,
    async (t) => {
      const rows = await Promise.all([
        ...WRITERS[program].flatMap(([name, faults, commits]) => faults.map((fault) => ({ name, fault, commits }))),
        ...IMPATIENT[program].map((name) => ({ name, fault: LIMIT, commits: 0, isImpatient: true })),
      ].map(async (row) => {
        const api = mockApi({ slowMs: row.fault === SLOW ? 60_000 : 0 });
        return { ...row, api, p: await t.library({ global: [FAULTS[row.fault]] }, { reply: api.reply }) };
      }));
      const given = JSON.stringify(rows.map(({ name, p }) => [name, p.url]));
      const { code, output } = await launch(t, [program, `${ROOT}tests/real/${script}`, given], { env: ENV }).exited;
      assert.equal(code, 0, output);
      for (const { name, fault, commits, isImpatient, api, p } of rows) {
        const { findings, warnings } = await p.api("verdict");
        const truth = api.commits > 1 ? ["duplicate-write"] : isImpatient ? ["ignored-retry-after"] : [];
        assert.deepEqual(
          {
            commits: api.commits,
            requests: (await p.entries()).length,
            found: findings.map(({ kind }) => kind),
            warnings,
          },
          { commits, requests: 2, found: truth, warnings: [] },
          `${name}, on ${fault}`,
        );
      }
    },
    { needs: program === "node" ? ["node"] : [hasUrllib3 ? "python3" : "python3-urllib3"] },
  );
}
