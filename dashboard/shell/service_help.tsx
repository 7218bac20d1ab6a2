import type { VNode } from "preact";
import type { Health } from "../../src/base/api.ts";
import { Button } from "../parts/button.tsx";
import { Copyable } from "../parts/copyable.tsx";
import { downloadAnswer } from "../parts/export.ts";
import { attempt } from "../state/notice.ts";
import { lane } from "../state/place.ts";
import { health, proxyUrl } from "../state/proxy.ts";
import { CA_FILE } from "../traffic/curl.ts";
import { api } from "../state/api.ts";

function saveCa(): Promise<void> {
  return attempt(() => downloadAnswer(CA_FILE, api.caCertificate()));
}

/** How an app reaches each running service, in the lane in view. */
export function ServiceHelp(): VNode | null {
  const services = health.value?.services ?? [];
  if (services.length === 0) return null;
  const intercepted = services.filter(({ host }) => host !== null);
  const proxy = lane.value ? proxyUrl.value.replace("://", `://${lane.value}:x@`) : proxyUrl.value;
  return (
    <section class="card service-help" aria-label="How to reach the services">
      {services.filter(({ host }) => host === null).map((service) => <OwnPort key={service.name} {...service} />)}
      {intercepted.length > 0 && (
        <div>
          <p>
            For{" "}
            <code>{intercepted.map(({ host }) => host).join(", ")}</code>, the app keeps its URLs. Give it this HTTP
            proxy, and have it trust the proxy's CA:
          </p>
          <Copyable text={proxy} what="the proxy's address" />
          <div class="actions">
            <Button icon="download" onClick={saveCa}>CA certificate</Button>
            <p class="hint grow">
              <code>chaos-edge run</code>{" "}
              does both for a command. A proxy that starts with such a service prints the variables.
            </p>
          </div>
        </div>
      )}
    </section>
  );
}

function OwnPort({ name, url }: Health["services"][number]): VNode {
  if (!url) {
    return (
      <p>
        <b>{name}</b> has no port yet. Ports are opened at start-up, so save the rules and restart.
      </p>
    );
  }
  return (
    <div>
      <p>
        For <b>{name}</b>, point the app here{lane.value && (
          <>
            , with the header <code>x-chaos-lane: {lane.value}</code>
          </>
        )}:
      </p>
      <Copyable text={url} what={`the URL of ${name}`} />
    </div>
  );
}
