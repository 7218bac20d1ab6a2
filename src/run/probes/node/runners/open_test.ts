import type { TestError } from "../../protocol.ts";
import { emit } from "../channel.ts";
import { runInTest } from "../current_test.ts";

type Phase = "setup" | "body" | "teardown";

/** Reports one test. Runners repeat their signals, and each is passed on once. */
export class OpenTest {
  #phase: Phase | "over" = "setup";

  constructor(readonly id: string, file: string, readonly parent?: string) {
    emit({ type: "test-start", test: id, file, parent });
  }

  get isOver(): boolean {
    return this.#phase === "over";
  }

  enter(phase: Phase): void {
    if (this.#phase === phase || this.#phase === "over") return;
    this.#phase = phase;
    emit({ type: "phase", test: this.id, phase });
  }

  end(result: "passed" | "failed" | "skipped", error?: TestError): void {
    if (this.#phase === "over") return;
    this.#phase = "over";
    emit({ type: "test-end", test: this.id, result, error: result === "failed" ? error : undefined });
  }
}

/** The same function, whose calls are that test's even while others run beside it. */
export function hinted<Body extends (...args: never[]) => unknown>(id: () => string, body: Body): Body {
  return new Proxy(body, { apply: (target, self, args) => runInTest(id(), () => Reflect.apply(target, self, args)) });
}
