// What a probe and chaos-edge say to each other. A probe observes, selects and redirects: it holds no fault and no policy.
//
// 1. `CHAOS_PROBE` names a JSON file with a `Plan`. Without that variable or that file, a probe reports nothing.
// 2. A probe appends each `ProbeEvent` to the plan's `events` file as one line of JSON, in one write, before it goes on. So
//    the file's order is the order in which things happened, in all processes, and no probe needs a clock or a thread.
// 3. Before an HTTP client opens a TCP connection, its probe connects to `routePort` on 127.0.0.1, writes a `RouteQuestion`
//    and a newline, and reads a `RouteAnswer` and a newline.
// 4. Where a mock inside the process answers a call, the probe puts `MockQuestion`s to the same port in the same way.
import { resolve } from "node:path";
import * as z from "zod";

export const PLAN_VARIABLE = "CHAOS_PROBE";

/** Each probe sets this to its process's id, for the processes that it starts. */
export const PARENT_VARIABLE = "CHAOS_PROBE_PARENT";

/** Every probe tells of timers from this length up to a day. A shorter one has fired before a trial is ended. */
export const SHORTEST_TIMER_MS = 3000;

/** A test, as its `test-start` named it. */
export interface TestRef {
  id: string;
  file: string;
}

/** Its file's path from the project's folder, then its suites, and last its own title. */
export function partsOfTestId(id: string): string[] {
  return id.split(/::| > /);
}

export function testRefOf(id: string, root: string): TestRef {
  return { id, file: resolve(root, partsOfTestId(id)[0]) };
}

export interface Plan {
  events: string;
  routePort: number;
  /** The project's folder. Test ids hold paths that are relative to it. */
  root: string;
  /** A redirected TLS connection gets its certificate from this CA. The file is there once an answer has said `tls`. */
  caFile: string;
  /** Proxy variables with this value are meant for clients that have no probe, and a probe hides them from its own. */
  proxyUrl: string;
  /** A folder that lasts for all the runs of one sweep, for what a shortcut needs. */
  cache: string;
  /** Only these tests run, with their fixtures, and other files are not even loaded. Without it, all do. */
  tests?: TestRef[];
  /** How many times the last of those runs, in one process and under the same id. A runner that cannot do so runs it once. */
  repeat?: number;
  /** Whether to switch the runner's own time limits and reruns off, since in a trial they prove nothing. */
  liftLimits: boolean;
  /** Whether the lines of calls matter more than a measure of coverage that would move them. */
  needsLines?: boolean;
  /** The SHA-256 of the key in the proxy's certificates, in base64, by which Chromium is told to trust them. */
  keyHash?: string;
  /** Only with this are a test's pages looked at. */
  watching?: Watching;
}

/** How long a page is given. A call is in trouble while it is open, or if its last attempt has failed. */
export interface Watching {
  /** A page that is loading or in trouble is reported once it has not changed for this long. */
  quietMs: number;
  /** Or at the latest this long after its trouble began, or its test ended. */
  limitMs: number;
  /** A test whose page is in trouble, and has not changed for this long, is ended. Without this, none is. */
  stuckMs?: number;
  /** Whether that goes for an open call too, and not only for a failed one. */
  endsOpenCalls?: boolean;
}

export interface RouteQuestion {
  /** Where the client is about to connect: a name, or an address with no brackets. */
  host: string;
  port: number;
  /** Whether it will speak TLS there. */
  tls: boolean;
  /** Whether it can only use the port as an HTTP proxy. Its requests then reach the server as a proxy sends them. */
  asProxy?: boolean;
}

/**
 * With a `port`, the client connects to that on 127.0.0.1 or ::1 instead, and says all that it would have said. Without
 * one it connects as it meant to, and so meets a refusal or an unknown name for itself.
 */
export interface RouteAnswer {
  port?: number;
  tls?: boolean;
  /** Where a service names that host: whether its calls go on to the real server. */
  service?: "real" | "stand-in";
}

/** `file` is absolute, and both it and `line` are those of the source that a person edits. */
const frame = z.object({ file: z.string(), line: z.int(), function: z.string().optional() });

/** Innermost first, libraries' too: chaos-edge decides which are the project's. */
const frames = z.array(frame);

const mockedCall = z.object({
  pid: z.int(),
  method: z.string(),
  url: z.string(),
  /** In base64, of at most 8 MiB. */
  body: z.string(),
  frames,
  /** Whether the test has replaced the clock, or the means of sleeping. */
  hasFakeClock: z.boolean().optional(),
  /** Whether the mock came with a client or a transport of the test's own, and so without the app's time limits. */
  hasTestsClient: z.boolean().optional(),
  /** For a library's client of which there are subclasses, and which is none of them. */
  plainClient: z.object({ madeAt: frames, subclasses: z.array(z.object({ name: z.string(), file: z.string() })) })
    .optional(),
  /** The time as the program has it, which shows a clock that is faked out of the probe's sight. */
  nowMs: z.number().optional(),
});

/**
 * The probe lets the mock answer, and hands that answer over. The real client then makes the call to the port that it is
 * given, on 127.0.0.1 and with no TLS, and reports each attempt as a `call`. It must be unable to connect anywhere else.
 */
export const mockQuestion = z.discriminatedUnion("mock", [
  /** Needed only if an earlier call may have met a fault. With a `port`, this is its retry, and the mock is not asked. */
  z.object({ mock: z.literal("about-to-ask"), call: mockedCall }),
  /** `headers` are names and values in turn, and `body` is in base64, of at most 8 MiB. */
  z.object({
    mock: z.literal("answered"),
    call: mockedCall,
    status: z.int(),
    headers: z.array(z.string()),
    body: z.string(),
  }),
  /** The mock has raised an error. With a `port`, this is a retry all the same. */
  z.object({ mock: z.literal("refused"), call: mockedCall }),
  /** The real client has a head or an error. Unless it `metFault`, the program gets the mock's own answer, if there is one. */
  z.object({ mock: z.literal("over"), port: z.int() }),
]);

export interface MockReply {
  port?: number;
  metFault?: boolean;
  /** Why the call is not swept, for an `unswept` event. */
  why?: string;
}

const thrown = z.object({ type: z.string(), message: z.string(), frames });

/**
 * `causes` are the errors behind it, the nearest first. An assertion's may be failures that the test holds and did not look at.
 * One that compares gives its two sides, where they are known.
 */
const testError = thrown.extend({
  isAssertion: z.boolean(),
  causes: z.array(thrown),
  actual: z.string().optional(),
  expected: z.string().optional(),
});

/** A page at the end of its test. Times are in ms since the epoch. */
const pageView = z.object({
  at: z.number(),
  /** All that it has shown, each from when it first did. */
  texts: z.array(z.object({ text: z.string(), isAlert: z.boolean(), at: z.number() })),
  /** `blank`, `blank main`, or a phrase for a loading indicator; and how much skipped time ended it, if any did. */
  states: z.array(z.object({ name: z.string(), goneAfterMs: z.number().optional() })),
  /** How far its clock was put forward, after `at` and the screenshot. */
  skippedMs: z.number(),
  /** The longest that its test ran with no change to it. */
  longestQuietMs: z.number(),
  /** A JPEG, in base64. */
  screenshot: z.string().optional(),
});

/** Starts the same runner again, without whatever the user's command does around it. The plan selects its tests. */
const shortcut = z.object({ argv: z.array(z.string()), cwd: z.string(), env: z.record(z.string(), z.string()) });

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), pid: z.int(), ...shape });

export const probeEvent = z.discriminatedUnion("type", [
  /** A probe's first word. `parent` is the nearest process above it that has a probe. */
  event("process", { parent: z.int().optional() }),
  /**
   * A test runner has started. Its shortcut serves the tests of this process, and of those below it that have none. It may
   * speak again, to give a shortcut for its open and later tests.
   */
  event("runner", { name: z.string(), shortcut: shortcut.optional() }),
  /** The runner has run all its tests, and has nothing left to do but exit. */
  event("runner-end", {}),
  /**
   * `test` is an id that is unique, the same in every run, and what the runner's user would call the test. `file` is
   * absolute. A test begins in its `setup` phase. A subtest names its `parent`, which stays open around it.
   */
  event("test-start", { test: z.string(), file: z.string(), parent: z.string().optional() }),
  /** Only the calls of a test's `body` are the test's. All others, and those between tests, are fixtures'. */
  event("phase", { test: z.string(), phase: z.enum(["setup", "body", "teardown"]) }),
  /** After its teardown. A failure that the test expects, as with xfail, counts as `skipped`. */
  event("test-end", { test: z.string(), result: z.enum(["passed", "failed", "skipped"]), error: testError.optional() }),
  /** One HTTP or gRPC request, and so one for each attempt, wherever it goes. It comes before the request's first byte. */
  event("call", {
    method: z.string(),
    /** Absolute, with its path and query as they are sent. */
    url: z.string(),
    /** The client's own port on the connection, where that can be known. It tells equal requests apart. */
    localPort: z.int().optional(),
    frames,
    /** Where tests run side by side in one process: the one that this call belongs to. */
    test: z.string().optional(),
    /** The longest that the client will wait for the answer; `null` if it has no limit of its own. */
    timeoutMs: z.number().nullable().optional(),
    /** Whether that is only the five minutes that undici and aiohttp wait when they are given no timeout. */
    isLastResort: z.boolean().optional(),
    /** For how long its thread has so far been computing, or waiting for a processor. That part of a gap is no pause. */
    busyMs: z.number().optional(),
    /** Whether a page makes it. It is then its `test`'s in set-up too, and with none a fixture's. */
    inPage: z.boolean().optional(),
    /** Whether that page's clock has been put forward. */
    hasFakeClock: z.boolean().optional(),
  }),
  /** A browser's connection, before its first byte. A request on it that is no `call` is for a document or an asset. */
  event("browser-connection", { localPort: z.int() }),
  /** One of a test's pages, with the errors that nothing in it caught. */
  event("page", {
    test: z.string(),
    errors: z.array(thrown.extend({ at: z.number() })),
    view: pageView.optional(),
  }),
  /** A call, or a mock of a client, that the probe can see and cannot redirect. `why` is a phrase for the user. */
  event("unswept", {
    what: z.string(),
    why: z.string(),
    frames,
    test: z.string().optional(),
    /** Whether a mock gave an error in place of an answer. */
    isRefusal: z.boolean().optional(),
    /** Whether it goes to its real server, round the proxy. `what` is then a method and a URL, or a URL alone. */
    goesOut: z.boolean().optional(),
    inPage: z.boolean().optional(),
  }),
  /** An error that nothing caught, such as a rejection or one that ended a thread. `frames` led to the code that left it. */
  event("uncaught", { error: testError, frames }),
  /** What the program logged or printed, where its runner may keep that out of the output. */
  event("log", { message: z.string() }),
  /** A long timer is set, which may be a call's timeout unless it `isSleep`. Without `ms`, it has been cleared. */
  event("timer", {
    id: z.int(),
    ms: z.number().optional(),
    isSleep: z.boolean().optional(),
    frames: frames.optional(),
  }),
  /** A TCP port that is used for other than an HTTP client's call: listened on, unless 0 was asked for, or connected to. */
  event("port", { port: z.int(), listens: z.boolean() }),
  /** A sentence for the user, such as that a library's release is one that the probe does not fit. */
  event("note", { message: z.string() }),
]);

export type ProbeEvent = z.output<typeof probeEvent>;
export type MockedCall = z.output<typeof mockedCall>;
export type MockQuestion = z.output<typeof mockQuestion>;
export type PageView = z.output<typeof pageView>;
export type Frame = z.output<typeof frame>;
export type TestError = z.output<typeof testError>;
export type Shortcut = z.output<typeof shortcut>;
