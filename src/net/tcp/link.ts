import { TCP } from "../../base/shared/tcp_url.ts";
import type { Cut } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import type { ClientConnection, Reply } from "../http/message.ts";
import { type Ending, type Link, NO_CONNECTION, type Watcher } from "../listeners/link.ts";
import { ALREADY_SENT } from "../listeners/web_app.ts";
import type { Transport } from "../upstream/transport.ts";
import type { Answer } from "./answer.ts";

/** The methods of exchanges that the client begins, and of those that the server does. */
const SEND = "SEND";
const PUSH = "PUSH";

export interface TcpWatcher extends Watcher {
  /** Whether a fault has acted on it so far. */
  readonly isFaulted: boolean;
  /** Whether a fault is waiting for its answer. */
  readonly awaitsAnswer: boolean;
  /** Whether a fault is set to break its answer. */
  readonly mayBeSpoiled: boolean;
  /** The client has sent more before an answer came. */
  grew(chunk: Uint8Array): void;
  /**
   * The client has all that has come, which may be the whole answer. Unless a fault acts on that answer's bytes, the
   * exchange need not wait for more, and this gives what counts them.
   */
  answered(): Tally | undefined;
}

/** Adds bytes to the record of an exchange that has ended. */
export type Tally = (bytes: number) => void;

/** What a link needs of its connection. */
export interface TcpClient {
  readonly id: number;
  readonly ip: string;
  /** Whether TLS has begun inside it. */
  readonly hasTls: boolean;
  transportFor(link: TcpLink): Pick<Transport, "send">;
  deliver(link: TcpLink, reply: Reply): void;
  cut(cut: Cut): void;
  /** Lets nothing more pass, either way, until the client leaves. */
  silence(): void;
}

/** One exchange on a TCP connection: what the client sends and what comes back, or what the server says unasked. */
export class TcpLink implements Link {
  readonly method: string;
  readonly target = "";
  readonly headers: HeaderList = new HeaderList([]);
  readonly upgrade = undefined;
  readonly websocket = false;
  readonly client: ClientConnection = NO_CONNECTION;
  readonly scheme = "tcp";
  readonly protocol = TCP;
  readonly connect = undefined;
  readonly tcp: TcpClient;
  /** Nothing, if the server began it. */
  readonly message: Uint8Array | null;
  /** Stands for the rules that were in force when it began. */
  readonly rules: unknown;
  /** The end of the message before, if a text that a rule looks for begins there. */
  lead?: Uint8Array;
  answer?: Answer;
  /** The answer as its faults have left it. */
  reply?: Reply;
  watcher?: TcpWatcher;
  /** Set in place of a watcher, on a link that only carries more of an answer whose exchange has ended. */
  tally?: Tally;
  ending?: Ending;

  constructor(tcp: TcpClient, message: Uint8Array | null, rules: unknown) {
    this.method = message ? SEND : PUSH;
    this.tcp = tcp;
    this.message = message;
    this.rules = rules;
  }

  get ip(): string {
    return this.tcp.ip;
  }

  get connection(): number {
    return this.tcp.id;
  }

  /** Its message is whole, and needs no reading. */
  takeBody(): null {
    return null;
  }

  trailers(): readonly string[] {
    return [];
  }

  watch(watcher: TcpWatcher): void {
    this.watcher = watcher;
    if (this.ending) watcher.end(this.ending);
  }

  inform(): void {}

  send(reply: Reply): Response {
    this.tcp.deliver(this, reply);
    return ALREADY_SENT;
  }

  cut(cut: Cut): Response {
    if (!this.ending) this.tcp.cut(cut);
    return ALREADY_SENT;
  }

  end(ending: Ending): void {
    this.ending ??= ending;
    this.watcher?.end(ending);
  }
}
