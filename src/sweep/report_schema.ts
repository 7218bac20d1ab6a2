// A sweep's report as plain data: what report.json holds, and all that any reporter may read.
import * as z from "zod";
import { finding } from "../base/api.ts";
import { OUTCOMES } from "./checks/check.ts";
import { KINDS } from "./kinds.ts";

/** Every report holds this near its start, by which a later sweep knows that it may replace the file. */
export const GENERATOR = "chaos-edge sweep";

const ids = z.array(z.string());
const site = z.string().nullable().describe("The innermost line of the project's own code, as `app/billing.py:42`");

const bug = z.object({
  id: z.string().describe("For an accept file. It starts with its kind, and outlasts edits that move lines"),
  kind: z.enum(KINDS),
  headline: z.string(),
  effect: z.string().describe("What it means for the app's user"),
  details: ids,
  fix: z.string(),
  site,
  source: z.array(z.object({ site: z.string(), start: z.int().describe("The first line's number"), lines: ids }))
    .describe("The lines around the site. Then those around the error, or the caller if the site is a shared helper"),
  callers: ids.describe("The project's lines above the site, innermost first"),
  endpoints: ids,
  tests: ids,
  trials: ids.describe("The first is the one that the headline is from"),
  accepted: z.boolean(),
});

const endpoint = z.object({
  id: z.string(),
  service: z.string().optional(),
  method: z.string(),
  route: z.string(),
  operation: z.string().nullable(),
  write: z.boolean(),
});

const planned = z.object({
  id: z.string(),
  faults: z.array(z.object({
    endpoint: z.string(),
    fault: z.string(),
    call: z.int().optional().describe("Which of the endpoint's calls, if not the first"),
    exchange: z.string().optional().describe("For a TCP service: which one, such as `last in test_pay`"),
  })),
  revealing: z.int().describe("How many of the faults are only there to reveal the last one's call, as a fallback"),
  site: site.describe("The line that tells the last fault's call from its endpoint's others"),
});

const timeline = z.array(z.object({
  atMs: z.number(),
  durationMs: z.number(),
  request: z.string(),
  result: z.string(),
  isFaulted: z.boolean(),
}));

const trial = planned.extend({
  test: z.string().nullable().describe("null where the whole command is one test"),
  outcome: z.enum(OUTCOMES),
  problem: z.boolean().describe("Whether it shows a bug that counts"),
  accepted: z.boolean(),
  findings: z.array(finding),
  headline: z.string(),
  details: ids,
  fix: z.string().optional(),
  exitCode: z.int(),
  durationMs: z.number(),
  error: z.string().optional().describe("How the test failed"),
  timeline,
  usualTimeline: timeline.describe("The same calls without the faults on trial. Empty if the trial shows nothing"),
  laterAttempts: z.int().describe("How many requests the timeline leaves out"),
  errorLines: ids.describe("Lines about errors that the command prints only under the fault"),
  lastLines: ids,
  config: z.string().describe("A path within the report's folder, as is `log`"),
  log: z.string(),
  screenshots: z.object({ usual: z.string(), tried: z.string() }).optional()
    .describe("The paths of a browser test's page, without the faults on trial and under them"),
  replay: z.string().describe("A shell command that runs it again, from any folder"),
  onReplay: z.string().optional().describe("What the replay will look like, where that is not plain"),
});

export const reportSchema = z.object({
  generator: z.string(),
  date: z.iso.datetime().describe("When the sweep ended"),
  command: z.string(),
  folder: z.string().describe("The project's, within its git repository, as `packages/api/`. Empty at the top"),
  runners: ids.describe("The test runners that the probes found"),
  tests: z.int().describe("How many tests they ran with no fault"),
  bugs: z.array(bug).describe("Those that count, the worst first"),
  advice: z.array(bug).describe("What is true, but may be intended"),
  accepted: z.array(bug),
  faults: z.array(z.string()),
  endpoints: z.array(endpoint),
  trials: z.array(trial),
  notTried: ids.describe("The ids of the trials that were planned and did not run"),
  notTriedPlans: z.array(planned).describe("The same trials, with their faults"),
  notSwept: z.array(z.object({ what: z.string().describe("A test's id, or a call"), why: z.string(), site })),
  notes: ids,
  gaps: ids.describe("Why the sweep did not do its job, if it did not. The notes have these too"),
}).meta({ title: `The report of ${GENERATOR}` });

export type Report = z.output<typeof reportSchema>;
export type Bug = z.output<typeof bug>;
export type PlannedTrial = z.output<typeof planned>;
export type ReportedTrial = z.output<typeof trial>;
