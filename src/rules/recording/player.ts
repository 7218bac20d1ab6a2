import { LRUCache } from "lru-cache";
import { HeaderList } from "../../net/http/header_list.ts";
import type { Addressee, Reply } from "../../net/http/message.ts";
import { areIds, followsClock, isTime, partsOf, shapeOf } from "./fresh.ts";
import { type Question, questionOf } from "./question.ts";
import type { Recorded, WholeRequest } from "./recorded.ts";
import type { Entry, Recording } from "./recording.ts";
import { redactedRequest } from "./redacted.ts";
import { replyOf } from "./reply.ts";
import { whyUnanswered } from "./unanswered.ts";

const MAX_IDS = 100_000;

/** Who a request is for, and who made it. */
export interface Asker extends Pick<Recorded, "test" | "isFixture"> {
  readonly addressee: Addressee;
  /** Differs each time that its test runs. */
  readonly round?: string | null;
}

export interface Played {
  readonly reply: Reply;
  /** For an answer that never got to its client: the retry gets the same one, and not the next. */
  takeBack(): void;
}

/** An entry that a request fits, and the request's words by the recorded ones that they stand for. */
interface Fit {
  readonly entry: Entry;
  readonly question: Question;
  readonly words?: ReadonlyMap<string, string>;
  /** Whether it has an id that no earlier request had. */
  readonly hasNewId?: boolean;
}

/** One replay of a recording: which answers it has given, and which of this run's ids stand for which recorded ones. */
export class Player {
  readonly #recording: Recording;
  readonly #given = new Map<Asker["round"], Set<Recorded>>();
  readonly #recordedIds = new LRUCache<string, string>({ maxSize: MAX_IDS, sizeCalculation: () => 1 });
  readonly #freshIds = new Map<string, string>();

  constructor(recording: Recording) {
    this.#recording = recording;
  }

  /** Gives the answer, or a function that says why there is none. `ended` resolves when the client has gone. */
  play(request: WholeRequest, asker: Asker, ended: () => Promise<void>): Played | (() => string) {
    const isConditional = (): boolean =>
      ["if-none-match", "if-modified-since"].some((name) => new HeaderList(request.headers).has(name));
    const questions: Question[] = [];
    let flawed: Entry | undefined;
    for (const fits of this.#fits(request, asker, questions)) {
      const usable = fits.filter(({ entry: { recorded: { flaw, response } } }) =>
        !flaw && (response.status !== 304 || isConditional())
      );
      if (usable.length > 0) return this.#take(usable, request, asker, ended);
      flawed ??= fits[0]?.entry;
    }
    return () => whyUnanswered(questions, this.#recording, flawed);
  }

  /** The best first: the same test's, then the very same request, then the same but for its ids and times. */
  *#fits(request: WholeRequest, asker: Asker, questions: Question[]): Generator<Fit[]> {
    const { byText, byShape, byTest, fixtures, hasRedactions } = this.#recording;
    const { addressee: { site }, test, isFixture } = asker;
    const forms = [request, ...site.basePath ? [{ ...request, url: site.basePath + request.url }] : []].reverse();
    questions.push(...forms.map((form) => questionOf(form, site.host)));
    const isHere = this.#placeOf(asker.addressee);
    const exact = (): Fit[] =>
      questions.flatMap((question) =>
        byText.get(question.text)?.filter(isHere).map((entry) => ({ entry, question })) ?? []
      );
    const similar = (among: (question: Question) => Entry[] | undefined, isLenient: boolean): Fit[] =>
      questions.flatMap((question) => {
        const parts = partsOf(question.text);
        return among(question)?.filter(isHere).flatMap((entry) => this.#fit(entry, question, parts, isLenient) ?? []) ??
          [];
      });
    const own = test === undefined ? undefined : byTest.get(test);
    if (!own) yield exact();
    if (hasRedactions) questions.push(...forms.map((form) => questionOf(redactedRequest(form), site.host)));
    if (own) yield exact().filter(({ entry }) => entry.recorded.test === test);
    if (own) yield similar(() => own, true);
    yield exact();
    // A fixture that many tests share was recorded with the first of them.
    if (isFixture) yield similar(() => fixtures, true);
    yield similar(({ text }) => byShape.get(shapeOf(text)), false);
  }

  /** An intercepted host gets only its own entries. A target or a service gets its own if the file has any. */
  #placeOf({ service, site, isIntercepted }: Addressee): (entry: Entry) => boolean {
    const { hosts, services } = this.#recording;
    if (!isIntercepted && service !== null && services.has(service)) return (one) => one.recorded.service === service;
    if (hosts.has(site.host)) return ({ host }) => host === site.host;
    if (isIntercepted) return ({ hostname }) => hostname === site.hostname;
    const hasOthers = services.size > 0 && this.#recording.entries.some(({ recorded }) => !recorded.service);
    return ({ recorded }) => !hasOthers || !recorded.service;
  }

  #fit(entry: Entry, question: Question, asked: readonly string[], isLenient: boolean): Fit | undefined {
    if (Math.abs(entry.route.length - question.route.length) > 32) return undefined;
    const parts = partsOf(entry.text);
    if (parts.length !== asked.length) return undefined;
    // Another id in a read's path asks for another thing, of which a success would be made up.
    const isPathFixed = !isLenient && entry.recorded.response.status < 400 && question.reads();
    const fixedParts = isPathFixed ? partsOf(entry.route).length : 0;
    const words = new Map<string, string>();
    let hasNewId = false;
    for (const [i, recorded] of parts.entries()) {
      const word = asked[i];
      if (word === recorded) continue;
      if (i % 2 === 0) return undefined;
      if (isTime(word) && isTime(recorded)) {
        if (!followsClock(word, recorded, entry.recorded.at)) return undefined;
      } else if (this.#recordedIds.get(word) !== recorded) {
        if (i < fixedParts || !areIds(word, recorded, isLenient) || !this.#mayStandFor(word, recorded)) {
          return undefined;
        }
        if ((words.get(recorded) ?? word) !== word) return undefined;
        hasNewId = true;
      }
      words.set(recorded, word);
    }
    return { entry, question, words, hasNewId };
  }

  #mayStandFor(word: string, recorded: string): boolean {
    const recording = this.#recording;
    return !this.#recordedIds.has(word) && !recording.authorOf(word) && recording.authorOf(recorded) !== "server";
  }

  /** Answers come in their recorded order, and the last one stays. */
  #take(usable: Fit[], request: WholeRequest, { test, round }: Asker, ended: () => Promise<void>): Played {
    const settled = usable.filter(({ hasNewId }) => !hasNewId);
    const likely = settled.length > 0 ? settled : usable;
    const fits = likely.filter(({ entry }) => entry.host === likely[0].entry.host);
    const scope = test !== undefined && fits[0].entry.recorded.test === test ? round : undefined;
    if (!this.#given.has(scope)) this.#given.set(scope, new Set());
    const given = this.#given.get(scope)!;
    const next = fits.find(({ entry }) => !given.has(entry.recorded));
    const { entry, question, words } = next ?? fits.at(-1)!;
    given.add(entry.recorded);
    for (const [recorded, word] of words ?? []) {
      this.#freshIds.set(recorded, word);
      if (!isTime(word)) this.#recordedIds.set(word, recorded);
    }
    const callIds = new Map(
      entry.callIds.map((id, i) => [id, question.callIds[i]] as const).filter(([a, b]) => a !== b),
    );
    return {
      reply: replyOf(entry.recorded, request, { words: this.#freshIds, callIds }, ended),
      takeBack: () => void (next && given.delete(entry.recorded)),
    };
  }
}
