import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Child, type Pin } from "./child.ts";
import { expectSame, HELLO, HELLO_PATH } from "./payloads.ts";
import { cpuUs, groupMembers, rssMiB } from "./usage.ts";

const START_LIMIT_MS = 30_000;

/** A running upstream or proxy that has given the expected answer. */
export class Server implements AsyncDisposable {
  readonly url: string;
  /** From the start of the process to the end of its first response. */
  startMs = 0;
  readonly #child: Child;

  private constructor(readonly port: number, child: Child) {
    this.url = `http://127.0.0.1:${port}`;
    this.#child = child;
  }

  static async start(command: (port: number) => string[], pin?: Pin): Promise<Server> {
    const port = freePort();
    const words = command(port);
    const start = performance.now();
    const server = new Server(port, new Child(words, pin));
    try {
      await server.#answering();
    } catch (error) {
      await server.#child.stop();
      throw error;
    }
    server.startMs = performance.now() - start;
    return server;
  }

  async check(): Promise<void> {
    const response = await fetch(this.url + HELLO_PATH, {
      // A pooled connection could reach its idle limit just as it is used.
      headers: { connection: "close" },
      redirect: "manual",
      signal: AbortSignal.timeout(20_000),
    });
    expectSame(`${response.status} ${await response.text()}`, `200 ${HELLO}`);
  }

  cpuUs(): number {
    return cpuUs(groupMembers(this.#child.pid));
  }

  rssMiB(): number {
    return rssMiB(groupMembers(this.#child.pid));
  }

  /** How far RSS rose, at its highest, during the work. */
  async rssGrowthMiB(work: () => Promise<void>): Promise<number> {
    const pids = groupMembers(this.#child.pid);
    const samples = [rssMiB(pids)];
    const timer = setInterval(() => samples.push(rssMiB(pids)), 25);
    await work().finally(() => clearInterval(timer));
    return Math.max(...samples, rssMiB(pids)) - samples[0];
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#child.stop();
  }

  /** An open port is not enough: a supervisor may open it for a moment before its workers do. */
  async #answering(): Promise<void> {
    for (const limit = Date.now() + START_LIMIT_MS; Date.now() < limit && !this.#child.hasExited; await sleep(2)) {
      const socket = await Deno.connect({ hostname: "127.0.0.1", port: this.port }).catch(() => undefined);
      if (!socket) continue;
      socket.close();
      try {
        return await this.check();
      } catch (error) {
        // Only a failure to connect, which fetch reports as a TypeError, is worth another try.
        if (!(error instanceof TypeError)) throw error;
      }
    }
    throw new Error(`did not start: ${this.#child.output.slice(-250) || "no output"}`);
  }
}

/** From below the range that the system hands out, where another program could take it before its server does. */
export function freePort(): number {
  try {
    using listener = Deno.listen({ hostname: "127.0.0.1", port: randomInt(20_000, 32_000) });
    return listener.addr.port;
  } catch (error) {
    if (error instanceof Deno.errors.AddrInUse) return freePort();
    throw error;
  }
}
