// Tells a mocked call's retry, which may have new ids and times, from another call.
import { Buffer } from "node:buffer";
import { sha256 } from "../../base/hash.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { authorityIn, originForm, pathOf, queryOf } from "../../net/http/request_target.ts";
import type { Answer } from "../../net/upstream/mock_answer.ts";
import { partsOf, replaceWords, shapeOf } from "../../rules/recording/fresh.ts";
import type { Frame, MockedCall } from "../probes/protocol.ts";

export interface Wording {
  /** Its process, method, host and path. */
  readonly place: string;
  /** The line of the test that led to it. */
  readonly testSite: string | null;
  /** Its query and body. */
  readonly text: string;
  /** Equal for calls that differ only in their ids and times, whichever process makes them. */
  readonly shape: string;
}

/** A test's calls that differ only in their ids are different calls, if it makes them with no fault too. */
export class MockedRetries {
  readonly #testSiteOf: (frames: Frame[]) => string | null;
  readonly #ambiguous: Set<string>;
  /** By process and shape, a digest of the test's last such call. */
  readonly #seen = new Map<number, Map<string, string>>();

  /** `ambiguous` has the shapes of such calls, and passes from one run of the command to the next. */
  constructor(testSiteOf: (frames: Frame[]) => string | null, ambiguous: Set<string> = new Set()) {
    this.#testSiteOf = testSiteOf;
    this.#ambiguous = ambiguous;
  }

  wordingOf({ pid, method, url, body, frames }: MockedCall): Wording {
    const target = originForm(url);
    const route = `${method} ${authorityIn(url)}${pathOf(target)}`;
    const bytes = Buffer.from(body, "base64").toString("latin1");
    const boundary = /^--.+/.exec(bytes)?.[0];
    const text = `${queryOf(target)}\n${boundary ? bytes.replaceAll(boundary, "--") : bytes}`;
    return {
      place: `${pid} ${route}`,
      testSite: this.#testSiteOf(frames),
      text,
      shape: sha256(shapeOf(`${route}\n${text}`)),
    };
  }

  /** For a call that no fault can have caused. */
  learn(pid: number, { shape, text }: Wording): void {
    const [seen, digest] = [this.#seen.get(pid) ?? new Map<string, string>(), sha256(text)];
    if ((seen.get(shape) ?? digest) !== digest) this.#ambiguous.add(shape);
    this.#seen.set(pid, seen.set(shape, digest));
  }

  endTest(pid: number): void {
    this.#seen.delete(pid);
  }

  /** A test may go on after a failure, to a line for which its mock has another answer. */
  mayBeRetry(first: Wording, next: Wording): boolean {
    return first.place === next.place && (first.testSite === next.testSite || !first.testSite || !next.testSite);
  }

  isRetry(first: Wording, next: Wording): boolean {
    return this.mayBeRetry(first, next) && first.shape === next.shape &&
      (first.text === next.text || !this.#ambiguous.has(next.shape));
  }
}

/** A mock may have echoed the first attempt's ids, where its client now looks for the retry's. */
export function answerToRetry(answer: Answer, first: Wording, retry: Wording): Answer {
  if (first.text === retry.text || first.shape !== retry.shape) return answer;
  if (new HeaderList([...answer.headers]).has("content-encoding")) return answer;
  const fresh = partsOf(retry.text);
  const words = new Map(partsOf(first.text).map((word, i) => [word, fresh[i]]));
  const renewed = (text: string): string => replaceWords(text, (word) => words.get(word) ?? word);
  const body = Buffer.from(renewed(Buffer.from(answer.body).toString("latin1")), "latin1");
  return { status: answer.status, headers: answer.headers.map(renewed), body };
}
