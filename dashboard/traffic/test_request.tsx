import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { Button } from "../parts/button.tsx";
import { api } from "../state/api.ts";
import { attempt } from "../state/notice.ts";
import { lane } from "../state/place.ts";
import { health, running, tcpServices } from "../state/proxy.ts";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];

export const showsSender = signal(false);

const method = signal("GET");
const chosen = signal<string>();
const typed = signal<string>();

export function testPath(): string {
  return typed.value ?? (running.value?.target === "demo" ? "/users/1" : "/");
}

/** Where a request can be sent, with "" for the target. A host with a wildcard is no one place. */
function places(): string[] {
  const services =
    health.value?.services.filter(({ name, host }) => !host?.includes("*") && !tcpServices.value.includes(name)) ?? [];
  const { target, config } = running.value ?? {};
  return [...target ?? config?.stubs ?? config?.replay ? [""] : [], ...services.map(({ name }) => name)];
}

/** The proxy sends it to itself, so one that hangs holds none of the connections that the browser has for the app. */
function send(service: string): Promise<void> {
  // The empty state that held the form is about to go, and one request is seldom enough.
  showsSender.value = true;
  const data = { method: method.value, path: testPath().trim().replace(/^\/?/, "/"), service: service || undefined };
  return attempt(() => api.sendByHand(lane.value, data));
}

export function TestRequest(): VNode | null {
  const all = places();
  if (all.length === 0 && tcpServices.value.length > 0) return null;
  const service = all.find((name) => name === chosen.value) ?? all[0] ?? "";
  return (
    <form
      class="test-request"
      aria-label="Test request"
      onSubmit={(event) => {
        event.preventDefault();
        void send(service);
      }}
    >
      <select aria-label="Method" value={method.value} onChange={(event) => method.value = event.currentTarget.value}>
        {METHODS.map((name) => <option key={name}>{name}</option>)}
      </select>
      {all.some(Boolean) && (
        <select
          aria-label="Service"
          value={service}
          onChange={(event) => chosen.value = event.currentTarget.value}
        >
          {all.map((name) => <option key={name} value={name}>{name || "The target"}</option>)}
        </select>
      )}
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
