/** Where in a project a request came from, as far as a probe and the tests' timing tell. */
export interface Origin {
  /** The test in whose body it was made. A fixture's has none, and nor has one of a command with no test runner. */
  readonly test: string | null;
  /** Whether a test runner is at work, and this came outside every test's body. */
  readonly isFixture: boolean;
  /** The test whose set-up, body or teardown it came in. */
  readonly during: string | null;
  /** For an exchange with a TCP service: the tests that were in their bodies, if it could have been any one's of several. */
  readonly among?: readonly string[];
  /** Whether a probe saw it made. If none did, nothing is known of its lines. */
  readonly isProbed: boolean;
  /** The lines of the project's own code that led to it, as `app/billing.py:42`, innermost first. Tests' are left out. */
  readonly sites: readonly string[];
  /** The SDK that the innermost of those lines called. */
  readonly sdk?: string;
  /** The innermost line of a test's own code that led to it. */
  readonly testSite: string | null;
  /** The longest that its client would wait; `null` for no limit of its own, and absent if that is unknown. */
  readonly timeoutMs?: number | null;
  /** Whether that is only its library's last resort, and nobody's choice. */
  readonly isLastResort?: boolean;
  /** For how long its client's thread had been busy by then, where that is known. */
  readonly busyMs?: number;
  /** For a browser's request: a page's call to its API, or else a document, an asset or a preflight. */
  readonly page?: "call" | "asset";
  /** Whether a mock inside its client's process is its upstream. */
  readonly isMocked?: boolean;
  /** Whether the test of such a call has replaced the clock, or the means of sleeping. */
  readonly hasFakeClock?: boolean;
  /** Whether its mock came with a client or a transport of the test's own, and so without the app's time limits. */
  readonly hasTestsClient?: boolean;
  /** Where a test made a plain client for it, and the project's own kind of client, whose place that may have taken. */
  readonly standIn?: { site: string; own: string };
}

/** Null if nobody gave its client a timeout, and nothing if that is unknown. */
export function chosenTimeoutOf(origin: Origin | undefined): number | null | undefined {
  return origin?.isLastResort ? null : origin?.timeoutMs;
}
