// Each kind's entry in the manual. Reports carry it too, since an installed program has no docs and no site to link to.
import type { Kind } from "./kinds.ts";

/** Code is between backticks, and there is no other markup. */
interface Explanation {
  example: string;
  /** What it means for the app's user. */
  effect: string;
  /** The usual one. A bug's own may be more exact. */
  fix: string;
  /** What a trial has to show. */
  rule: string;
}

export const EXPLANATIONS: Record<Kind, Explanation> = {
  "duplicate-write": {
    example: "The API takes a payment, and its answer is lost. The client cannot tell that from a request that " +
      "never arrived, so it pays again.",
    effect: "What a user did once is done twice, such as an order or a charge.",
    fix: "Make one idempotency key outside the retry loop, and send it with every attempt.",
    rule: "The upstream accepted a write more often than with no fault, and not under one idempotency key. A " +
      "new id or timestamp does not make it another write.",
  },
  "changed-retry": {
    example:
      "An upload reads its body from a stream. The first attempt uses the stream up, so the retry sends an empty file.",
    effect: "The retry is another request, so data is stored empty or cut short, or the call is refused.",
    fix: "Build the whole request anew for each attempt, with its body and its headers.",
    rule: "A retry had no body or only part of it, or had lost a header such as `Authorization`.",
  },
  "lost-write": {
    example:
      "The call that saves an order gets a 503. The app catches the error and goes on as if the order were saved.",
    effect: "A user is told that all went well, and their data is gone.",
    fix: "Report the failure, or keep the write for later. Have a test check that it arrived.",
    rule: "A usual write never arrived, no other took its place, and the test passed. It is only advice where " +
      "the app logs the failure or hands its error back as a value, or the write is telemetry.",
  },
  "wrong-result": {
    example: "The second page of a list of banned users fails. The app returns the first page as the whole list, " +
      "and lets a banned user in.",
    effect: "A user gets a wrong answer that looks like a right one.",
    fix: "Check each answer's status. Pass the failure on, or mark the result as partial.",
    rule: "The app returned normally, and the test's assertion failed with no sign of an error. Or the " +
      "injected error's text was returned or stored as data.",
  },
  "broken-check": {
    example: "Your `--check` says that every order has a payment. The payment's call fails, and the order stays.",
    effect: "The data is left in a state that your own check forbids.",
    fix: "When a call fails, undo or finish what came before it.",
    rule: "The check held before the trial, and not after it.",
  },
  "crash": {
    example:
      "A gateway answers with an HTML error page. The app parses that as JSON, and its caller gets a `SyntaxError`.",
    effect: "A user gets a crash, or an error that hides the real cause.",
    fix: "Check the answer's status before you use its body, and give every promise, stream and thread a " +
      "handler for errors.",
    rule: "An error was not about the fault, or nothing caught it, or the process exited in the middle of a test.",
  },
  "broken-page": {
    example: "A page's call gets a 503, and its spinner turns for ever.",
    effect: "A user is left with a page that does not work, and no word of why.",
    fix: "Catch the failure, end the loading state, and tell the user what went wrong.",
    rule: "Under Playwright Test, the page left an error uncaught, went blank or kept loading. It is only " +
      "advice where the page also tells its user.",
  },
  "hang": {
    example: "The API accepts the connection and then says nothing. The call has no timeout, so it never returns.",
    effect: "A user waits for an answer that never comes.",
    fix: "Give the call a timeout that covers the answer's body too, and limit its retries.",
    rule: "The test was still running at its time limit, or waited for a promise that nothing could settle. " +
      "It is only advice where the test could have passed a time limit in, such as a Go context or a " +
      "library's `timeout` parameter.",
  },
  "no-recovery": {
    example: "The app caches the promise of its first call for a token. That call fails once, and every later " +
      "caller gets the same error.",
    effect: "After one passing failure, users go on failing until the app is restarted.",
    fix: "Do not cache a failure. Give locks and connections back on every path.",
    rule: "With the fault over, the test failed or hung in the same process without even making the call.",
  },
  "no-timeout": {
    example: "You expect a timeout of 5 s, and the client is still waiting after 6.",
    effect: "A user waits for as long as the API stays silent.",
    fix: "Give the request a timeout that covers the answer's head and each part of its body.",
    rule: "A fault kept the client in silence for longer than `verdict.expect.timeoutMs`. It is checked only " +
      "if you set that.",
  },
  "no-backoff": {
    example: "A loop retries a 503 five times within a few milliseconds.",
    effect: "The retries are spent at once, and add load to an API that is already failing.",
    fix: "Pause before each retry, for longer each time.",
    rule: "Five attempts in a row failed, each under 50 ms after the last. In Python and Node, time spent " +
      "computing is no pause. It is only advice where the test's file takes the pauses out.",
  },
  "ignored-retry-after": {
    example: "The API answers 429 with `Retry-After: 2`, and the client tries again after 100 ms.",
    effect: "The retry comes while the API still refuses it, and can get the app blocked for longer.",
    fix: "Read `Retry-After`, which may be seconds or a date, and wait at least that long.",
    rule: "A retry came more than 50 ms too soon. It is only advice where the test's file takes the pauses out.",
  },
  "too-many-attempts": {
    example:
      "An SDK makes four attempts, inside a loop of your own that makes three. One call becomes twelve requests.",
    effect: "A user waits through retry after retry, and a failing API gets many times its load.",
    fix: "Limit the attempts, and retry in one layer only.",
    rule: "One call had ten attempts or more, or more than `verdict.expect.maxAttempts`.",
  },
  "retried-permanent-error": {
    example: "The API refuses a request with a 400, and the client sends the same request again.",
    effect: "A user waits for retries that cannot succeed.",
    fix: "Retry only on a status that may pass, such as 429 or 503.",
    rule: "A call was sent again after a status in `verdict.expect.noRetryOn`. It is checked only if you set that.",
  },
  "no-jitter": {
    example: "Every failed call is retried after exactly one second.",
    effect: "All clients come back at the same moment, and can bring the API down again.",
    fix: "Make each pause random.",
    rule: "Five or more calls paused for the same time. It is checked only if you set `verdict.expect.jitter`.",
  },
  "partial-write": {
    example: "A checkout reserves the stock, fails to create the order, and leaves the stock reserved.",
    effect: "A user is left with half of what they asked for.",
    fix: "Undo the first write when the second fails, or make the whole step safe to run again.",
    rule: "One step of the app made its first write and not its second, and took nothing back.",
  },
  "false-failure": {
    example: "A user is created, and the answer is lost. The retry gets a 409, which the app reports as an error.",
    effect: "A user is told of a failure although the work was done, and may do it again.",
    fix: "When a retry is refused because its work is already done, take that for success.",
    rule: "The call got through on its retry, and the test failed all the same.",
  },
  "stale-token": {
    example: "The API revokes a token early. The client keeps sending it, and keeps getting a 401.",
    effect: "Once a token is revoked, users fail until it would have expired.",
    fix: "On a 401, forget the token, get a new one, and try the call once more.",
    rule: "After a 401, the client asked for no new token.",
  },
  "long-timeout": {
    example: "An SDK's default timeout is ten minutes, and the app keeps that default.",
    effect: "A user waits a long time to learn of a failure.",
    fix: "Shorten the timeout if callers cannot wait that long. To see what happens when it ends, raise `--timeout`.",
    rule: "The client has a timeout or a pause that is longer than a trial, or was still getting through its calls.",
  },
  "uneven-retry": {
    example: "The client retries a reset connection, but gives up on a 429.",
    effect: "A user sees a passing failure of a kind that the app otherwise hides.",
    fix: "Retry every failure that may pass, and read the body inside the retry loop.",
    rule: "The test failed where a retry was safe, and the same call is retried under another fault.",
  },
  "not-retried": {
    example: "A read gets one 503, and the app gives up.",
    effect: "A user sees a passing failure that a retry would have hidden.",
    fix: "Retry the call a few times, with a pause that grows.",
    rule: "The test failed where a retry was safe and would have got through.",
  },
};

/** The entry's paragraphs, each with its label. */
export function entryOf(kind: Kind): [label: string, text: string][] {
  const { example, effect, fix, rule } = EXPLANATIONS[kind];
  return [["Example", example], ["Why it matters", effect], ["Fix", fix], ["How it is found", rule]];
}

export function entryInMarkdown(kind: Kind): string {
  return entryOf(kind).map(([label, text]) => `- **${label}:** ${text}`).join("\n");
}
