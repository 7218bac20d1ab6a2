import { CONTENT_LIMIT, TOO_LARGE } from "../../rules/calls/body_watcher.ts";
import { mayHoldOperation } from "../../rules/calls/call.ts";
import { type Content, NO_CONTENT } from "../../rules/calls/content.ts";
import { nameOf, operationsOf } from "../../rules/calls/operation.ts";
import { buffer } from "../../net/http/body.ts";
import { isGrpc } from "../../net/http/grpc.ts";
import type { Exchange } from "./exchange.ts";
import { TcpExchange } from "./tcp_exchange.ts";

/** Looks into one request for the rules that ask, once for them all. Text stands for why that could not be done. */
export class Inspection {
  readonly #exchange: Exchange;
  #content?: Promise<Content | string>;
  #operations?: Promise<readonly string[] | string>;

  constructor(exchange: Exchange) {
    this.#exchange = exchange;
  }

  /** Waits for the body, which then goes on as it came. */
  content(): Promise<Content | string> {
    return this.#content ??= this.#readContent();
  }

  /** The name of each operation, and of a batch as a whole. It waits for the body only if the head does not tell. */
  operations(): Promise<readonly string[] | string> {
    return this.#operations ??= this.#readOperations();
  }

  async #readContent(): Promise<Content | string> {
    if (this.#exchange instanceof TcpExchange) return this.#exchange.content;
    const { body, request } = this.#exchange;
    if (!body) return NO_CONTENT;
    const read = body.seen.hash === null ? await buffer(request, CONTENT_LIMIT) : undefined;
    return typeof read === "string" && (read === TOO_LARGE || isGrpc(request.headers)) ? read : body.seen.content;
  }

  async #readOperations(): Promise<readonly string[] | string> {
    const { body, received } = this.#exchange;
    let operations = operationsOf(received, NO_CONTENT);
    if (operations.length === 0 && mayHoldOperation(body && body.seen)) {
      const content = await this.content();
      if (typeof content === "string") return content;
      operations = operationsOf(received, content);
    }
    return operations.length === 0 ? [] : [...new Set([nameOf(operations)!, ...operations.map(({ name }) => name)])];
  }
}
