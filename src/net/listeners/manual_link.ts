import { discard } from "../http/body.ts";
import { HeaderList } from "../http/header_list.ts";
import type { ClientConnection, Reply } from "../http/message.ts";
import { type Connect, type Ending, endingBy, type Link, NO_CONNECTION, type Watcher } from "./link.ts";
import { ALREADY_SENT } from "./web_app.ts";

export interface ManualRequest extends Pick<Link, "method" | "target" | "scheme" | "protocol" | "ip"> {
  headers: readonly string[];
  body: Uint8Array | null;
  connect?: Connect;
}

/** The link of a request that a person has the proxy send to itself. Its answer is read and thrown away. */
export class ManualLink implements Link {
  readonly method: string;
  readonly target: string;
  readonly headers: HeaderList;
  readonly scheme: string;
  readonly protocol: string | null;
  readonly ip: string;
  readonly connect: Connect | undefined;
  readonly byHand = true;
  readonly upgrade = undefined;
  readonly websocket = false;
  readonly connection = 0;
  readonly client: ClientConnection = NO_CONNECTION;
  /** Gives the request's exchange, or the proxy's answer if it was refused before it had one. */
  readonly started: Promise<Watcher | Reply>;
  readonly #body: Uint8Array | null;
  #settle!: (start: Watcher | Reply) => void;
  #watcher?: Watcher;

  constructor({ method, target, headers, scheme, protocol, ip, connect, body }: ManualRequest) {
    this.method = method;
    this.target = target;
    this.headers = new HeaderList(headers);
    this.scheme = scheme;
    this.protocol = protocol;
    this.ip = ip;
    this.connect = connect;
    this.#body = body;
    this.started = new Promise((settle) => this.#settle = settle);
  }

  takeBody(): AsyncIterable<Uint8Array> | null {
    return this.#body && once(this.#body);
  }

  trailers(): readonly string[] {
    return [];
  }

  watch(watcher: Watcher): void {
    this.#watcher = watcher;
    this.#settle(watcher);
  }

  inform(): void {}

  send(reply: Reply): Response {
    this.#settle(reply);
    discard(reply.body).then(
      () => this.#end("complete"),
      (error) => this.#end(endingBy(error)),
    );
    return ALREADY_SENT;
  }

  cut(): Response {
    this.#end("cut");
    return ALREADY_SENT;
  }

  #end(ending: Ending): void {
    this.#watcher?.end(ending);
  }
}

async function* once(body: Uint8Array): AsyncGenerator<Uint8Array> {
  yield body;
}
