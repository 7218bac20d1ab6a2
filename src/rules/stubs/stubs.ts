import { groupBy } from "../../base/group_by.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { answer, type Reply } from "../../net/http/message.ts";
import { pathOf } from "../../net/http/request_target.ts";
import type { ConditionContext, Test } from "../conditions/condition.ts";
import { compileWhen } from "../conditions/list.ts";
import { type Params, parsePattern } from "../matching/pattern.ts";
import { RouteIndex } from "../matching/route_index.ts";
import type { StubOptions, StubsOptions } from "./schema.ts";
import { filledHeader, filledJson, filledText, lookupIn, placeholdersIn } from "./template.ts";

interface Answer extends StubOptions {
  readonly readsBody: boolean;
}

/** A route's answers that have the same conditions. They are given in turn. */
interface Sequence {
  readonly id: string;
  readonly when?: Test;
  /** Whether its conditions say which service or host it is for. */
  readonly namesAddressee: boolean;
  readonly answers: readonly Answer[];
}

/** Gives a request's context, whose counts and draws are kept under this name. */
export type ContextFor = (name: string) => ConditionContext;

/** A config's or a service's `stubs`, compiled. */
export class Stubs {
  readonly #routes = new RouteIndex<Sequence[]>();

  /** `owner` tells its counts from those of other stubs in the same lane. `since` is when they take effect. */
  constructor(options: StubsOptions, owner: string, since: number) {
    const routes = Object.entries(options).map(([route, stubs]) => ({ route, stubs, pattern: parsePattern(route) }));
    const rankOf = ({ pattern }: typeof routes[number]): string => pattern.rank + (pattern.method === "HEAD" ? 0 : 1);
    routes.sort((a, b) => Number(rankOf(a) > rankOf(b)) - Number(rankOf(a) < rankOf(b)));
    for (const [place, { stubs, pattern }] of routes.entries()) {
      const sequences = [...groupBy(stubs, ({ when }) => JSON.stringify(when ?? {})).values()].map((group, i) => {
        const { when } = group[0];
        return {
          id: `stub ${owner} ${place} ${i}`,
          when: when && Object.keys(when).length > 0 ? compileWhen(when, since) : undefined,
          namesAddressee: (when?.service ?? when?.host) !== undefined,
          answers: group.map(compileAnswer),
        };
      });
      this.#routes.add(pattern, sequences.sort((a, b) => Number(!a.when) - Number(!b.when)));
    }
  }

  /** Nothing, if no stub fits. `isForOthers` leaves out the stubs that do not name a service or a host. */
  async answer(method: string, url: string, contextFor: ContextFor, isForOthers: boolean): Promise<Reply | undefined> {
    for (const { value: sequences, params } of this.#routes.all(method, pathOf(url))) {
      for (const { id, when, namesAddressee, answers } of sequences) {
        if (isForOthers && !namesAddressee || when && !await when(contextFor(`${id} when`))) continue;
        const ctx = contextFor(id);
        const turn = answers.length > 1 ? (await ctx.count({ upTo: answers.length })).count : 1;
        return await replyOf(answers[Math.min(turn, answers.length) - 1], params, ctx);
      }
    }
  }
}

function compileAnswer(stub: StubOptions): Answer {
  const names = placeholdersIn(JSON.stringify([stub.body, stub.headers]));
  return { ...stub, readsBody: names.some((name) => name.startsWith("body.")) };
}

async function replyOf(stub: Answer, params: Params, ctx: ConditionContext): Promise<Reply> {
  const lookup = lookupIn(params, ctx.request.query, stub.readsBody ? await ctx.content() : undefined);
  const headers = Object.entries(stub.headers ?? {})
    .map(([name, lines]) => [name, [lines].flat().map((line) => filledHeader(name, line, lookup))] as const);
  const type = HeaderList.from(headers).get("content-type");
  const body = stub.body ?? "";
  const isJson = typeof body === "object";
  if (isJson && type === undefined) headers.push(["content-type", ["application/json; charset=utf-8"]]);
  const text = isJson ? filledJson(body, lookup) : filledText(String(body), type ?? "", lookup);
  return { ...answer(stub.status, text, Object.fromEntries(headers)), source: "upstream" };
}
