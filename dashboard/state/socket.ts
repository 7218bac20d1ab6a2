// The page's end of `GET /_chaos/socket`, which carries its calls outside the browser's six connections to a host.

export interface SocketCall {
  method?: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

interface Answer {
  begin(status: number): void;
  body: ReadableStreamDefaultController<Uint8Array>;
  /** With a reason if it is not whole. */
  end(reason?: unknown): void;
}

/** Chromium holds a WebSocket back for up to 5 s after many have failed. */
const OPEN_MS = 8000;
const LOST = "the connection to the proxy was lost";

export class ControlSocket {
  /** Whether the handshake succeeded. */
  readonly opened: Promise<boolean>;
  readonly #socket: WebSocket;
  readonly #answers = new Map<number, Answer>();
  #lastId = 0;

  constructor(token: string | undefined) {
    const url = new URL("socket", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    // A page can set no header of a handshake but this one.
    const socket = this.#socket = new WebSocket(url, ["chaos-edge", ...token ? [`bearer.${hex(token)}`] : []]);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => this.#received(data);
    this.opened = new Promise((settle) => {
      const timer = setTimeout(() => socket.close(), OPEN_MS);
      socket.onopen = () => {
        clearTimeout(timer);
        settle(true);
      };
      socket.onclose = () => {
        settle(false);
        this.close();
      };
    });
  }

  get isClosed(): boolean {
    return this.#socket.readyState > WebSocket.OPEN;
  }

  /** Fails what is under way at once: a dead connection would never finish closing. */
  close(): void {
    this.#socket.close();
    for (const answer of this.#answers.values()) answer.end(new Error(LOST));
  }

  /** As `fetch`, but the response has no headers. */
  fetch(route: string, { signal, ...call }: SocketCall): Promise<Response> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (this.isClosed) throw new Error(LOST);
      let body!: Answer["body"];
      const stream = new ReadableStream<Uint8Array>({ start: (controller) => void (body = controller) });
      const abort = (): void => {
        this.#socket.send(JSON.stringify({ id }));
        end(signal.reason);
      };
      const end = (reason?: unknown): void => {
        this.#answers.delete(id);
        signal.removeEventListener("abort", abort);
        if (reason === undefined) return body.close();
        body.error(reason);
        reject(reason);
      };
      const begin = (status: number): void => resolve(new Response(status === 204 ? null : stream, { status }));
      signal.addEventListener("abort", abort);
      this.#answers.set(id, { begin, body, end });
      this.#socket.send(JSON.stringify({ id, route, ...call }));
    });
  }

  #received(data: string | ArrayBuffer): void {
    if (typeof data === "string") {
      const { id, status } = JSON.parse(data);
      return this.#answers.get(id)?.begin(status);
    }
    const answer = this.#answers.get(new DataView(data).getUint32(0));
    if (data.byteLength === 4) answer?.end();
    else answer?.body.enqueue(new Uint8Array(data, 4));
  }
}

function hex(text: string): string {
  return Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
