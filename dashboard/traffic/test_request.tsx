import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { Button } from "../parts/button.tsx";
import { notice } from "../state/notice.ts";
import { baseUrl, proxyUrl, running } from "../state/proxy.ts";

/** An endless stream would hold one of the browser's few connections for good. */
const PATIENCE_MS = 30_000;

export const showsSender = signal(false);

const method = signal("GET");
const typed = signal<string>();

export function testPath(): string {
  return typed.value ?? (running.value?.target === "demo" ? "/users/1" : "/");
}

async function send(): Promise<void> {
  // The empty state that held the form is about to go, and one request is seldom enough.
  showsSender.value = true;
  const path = testPath().trim().replace(/^\/?/, "/");
  const isOwnOrigin = proxyUrl.value === location.origin;
  try {
    const response = await fetch(baseUrl.value + path, {
      method: method.value,
      cache: "no-store",
      // The lane cookie would take the request to another lane than the one in view.
      credentials: "omit",
      // The verdict knows these requests by the page that sent them, and does not judge them.
      referrerPolicy: "unsafe-url",
      ...isOwnOrigin ? { redirect: "manual" } : { mode: "no-cors" },
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    await response.body?.pipeTo(new WritableStream());
  } catch {
    notice.value = { text: `${method.value} ${path} got no complete answer.` };
  }
}

/** The methods are those that a page may send to another port without asking. */
export function TestRequest(): VNode {
  return (
    <form
      class="test-request"
      aria-label="Test request"
      onSubmit={(event) => {
        event.preventDefault();
        void send();
      }}
    >
      <select aria-label="Method" value={method.value} onChange={(event) => method.value = event.currentTarget.value}>
        {["GET", "POST", "HEAD"].map((name) => <option key={name}>{name}</option>)}
      </select>
      <input
        aria-label="Path"
        class="mono"
        spellcheck={false}
        autocapitalize="off"
        value={testPath()}
        onInput={(event) => typed.value = event.currentTarget.value}
      />
      <Button submit icon="send" look="primary">Send a test request</Button>
    </form>
  );
}
