import { Buffer } from "node:buffer";
import { HELLO } from "../servers/payloads.ts";

const MESSAGE = "0123456789abcdef0123456789abcdef";
/** A mask of zeros is valid, and leaves the payload as it is (RFC 6455, section 5.3). */
const FRAME = `\x81${String.fromCharCode(0x80 | MESSAGE.length)}\0\0\0\0${MESSAGE}`;
const ECHO = `\x81${String.fromCharCode(MESSAGE.length)}${MESSAGE}`;

/** A client that only writes bytes and waits for known ones, so that thousands of them cost little. */
export class BareSocket implements Disposable {
  /** How long an answer may take. */
  limitMs = 20_000;
  readonly #socket: Deno.TcpConn;
  readonly #host: string;
  readonly #buffer = Buffer.alloc(1024);

  private constructor(socket: Deno.TcpConn, port: number) {
    this.#socket = socket;
    this.#host = `Host: 127.0.0.1:${port}`;
    socket.setNoDelay(true);
  }

  static async open(port: number): Promise<BareSocket> {
    return new BareSocket(await Deno.connect({ hostname: "127.0.0.1", port }), port);
  }

  /** Gives the milliseconds until the whole of the small body has come. */
  get(path: string): Promise<number> {
    return this.#exchange(`GET ${path} HTTP/1.1\r\n${this.#host}\r\n\r\n`, "HTTP/1.1 200", HELLO);
  }

  upgrade(path: string): Promise<number> {
    const headers = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" +
      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    return this.#exchange(`GET ${path} HTTP/1.1\r\n${this.#host}\r\n${headers}\r\n\r\n`, "HTTP/1.1 101", "\r\n\r\n");
  }

  /** Gives the round trip of one WebSocket message, in milliseconds. */
  echo(): Promise<number> {
    return this.#exchange(FRAME, ECHO, ECHO);
  }

  [Symbol.dispose](): void {
    this.#socket[Symbol.dispose]();
  }

  async #exchange(request: string, opening: string, ending: string): Promise<number> {
    const timer = setTimeout(() => this[Symbol.dispose](), this.limitMs);
    const start = performance.now();
    try {
      await this.#socket.write(Buffer.from(request, "latin1"));
      for (let text = "";;) {
        const length = await this.#socket.read(this.#buffer);
        if (length === null) throw new Error("the connection closed before the answer");
        text += this.#buffer.toString("latin1", 0, length);
        if (!opening.startsWith(text.slice(0, opening.length))) {
          throw new Error(`got ${JSON.stringify(text.split("\r")[0])}, expected ${JSON.stringify(opening)}`);
        }
        if (text.includes(ending)) return performance.now() - start;
      }
    } catch (error) {
      throw error instanceof Deno.errors.Interrupted ? new Error(`no answer in ${this.limitMs / 1000} s`) : error;
    } finally {
      clearTimeout(timer);
    }
  }
}

/** Opens sockets a hundred at a time, which no listen queue overflows with. `stack` closes them. */
export async function openMany(
  stack: DisposableStack,
  count: number,
  open: () => Promise<BareSocket>,
): Promise<BareSocket[]> {
  const sockets: BareSocket[] = [];
  while (sockets.length < count) {
    const batch = Array.from({ length: Math.min(100, count - sockets.length) }, async () => stack.use(await open()));
    await Promise.allSettled(batch);
    sockets.push(...await Promise.all(batch));
  }
  return sockets;
}
