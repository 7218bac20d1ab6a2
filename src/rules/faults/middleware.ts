import type * as z from "zod";
import { knownLength } from "../../net/http/body.ts";
import { bodyKind } from "../../net/http/media_type.ts";
import { answer, type Reply } from "../../net/http/message.ts";
import { withDoubles } from "../schema/exact_number.ts";
import { data } from "../schema/values.ts";
import { type Fault, fault } from "./fault.ts";
import { type BodyValue, bodyValue } from "./support/body_value.ts";
import { type ScriptContext, ScriptScope } from "./support/script_context.ts";
import { readText, writeBody } from "./support/text_body.ts";

export interface MiddlewareContext extends ScriptContext {
  /**
   * The response's body. Set it without calling `next` to answer. After `next` it holds parsed JSON, or text of a
   * declared length; any other body streams past and leaves it `undefined`.
   */
  body: unknown;
}

export type Middleware = (ctx: MiddlewareContext, next: () => Promise<void>) => unknown;

/** Makes a fault of a middleware in the Node original's style. What one does cannot be seen, so running is firing. */
export function middlewareFault<Options>(name: string, factory: (options: Options) => Middleware): Fault {
  return fault({
    name,
    description: "A registered middleware.",
    options: data() as z.ZodType,
    explain: () => `runs the middleware ${name}`,
    create(options) {
      const middleware = factory(withDoubles(options ?? {}) as Options);
      return async (ctx, next) => {
        const scope = new ScriptScope(ctx);
        const context: MiddlewareContext = Object.assign(scope.context, { body: undefined });
        let rest: Promise<{ reply: Reply; body?: BodyValue }> | undefined;
        const runRest = async (): NonNullable<typeof rest> => {
          const reply = await scope.next(next);
          const body = await readable(reply);
          context.body = body?.value;
          return { reply, body };
        };
        ctx.fire("ran");
        await middleware(context, () => {
          const done = (rest ??= runRest()).then(() => {});
          // A middleware that does not await `next` must not leave a rejection unhandled; `rest` is awaited below.
          done.catch(() => {});
          return done;
        });
        if (Symbol.asyncIterator in Object(context.body)) {
          throw new Error("ctx.body cannot be a stream; use defineFault");
        }
        if (!rest) return scope.finish(answer(context.body === undefined ? 404 : 200, context.body ?? ""));
        const { reply, body } = await rest;
        if (context.body !== undefined && reply.source !== "proxy") {
          const content = body ? body.write(context.body) : answer(200, context.body).body as Uint8Array;
          if (content !== undefined) writeBody(reply, content);
        }
        return scope.finish(reply);
      };
    },
  });
}

async function readable(reply: Reply): Promise<BodyValue | undefined> {
  if (knownLength(reply) === undefined && bodyKind(reply.headers) !== "json") return undefined;
  const body = await readText(reply);
  return typeof body === "string" ? undefined : bodyValue(body);
}
