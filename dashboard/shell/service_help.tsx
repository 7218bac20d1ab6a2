import { signal } from "@preact/signals";
import type { VNode } from "preact";
import type { Health } from "../../src/base/api.ts";
import { Hint } from "../form/field.tsx";
import { Button } from "../parts/button.tsx";
import { Copyable } from "../parts/copyable.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { downloadAnswer } from "../parts/export.ts";
import { attempt } from "../state/notice.ts";
import { lane } from "../state/place.ts";
import { health, proxyUrl, tcpServices } from "../state/proxy.ts";
import { CA_FILE, shellWord } from "../traffic/curl.ts";
import { api } from "../state/api.ts";
import { REDACTED } from "../../src/base/redact/redact.ts";

/** Those that the form has just added, until the user has seen how to reach them. */
export const addedServices = signal<string[]>([]);

export function AddedServices(): VNode | null {
  const names = addedServices.value;
  const close = (): void => void (addedServices.value = []);
  if (names.length === 0) return null;
  return (
    <Dialog
      title={`How to reach ${names.join(", ")}`}
      onClose={close}
      onSubmit={close}
      footer={<Button submit look="primary">Done</Button>}
    >
      <ServiceHelp only={names} />
    </Dialog>
  );
}

function variablesFor(proxy: string): string {
  const set = (value: string, ...names: string[]): string =>
    `export ${names.map((name) => `${name}=${value}`).join(" ")}`;
  return [
    set(shellWord(proxy), "http_proxy", "https_proxy"),
    set("1", "NODE_USE_ENV_PROXY"),
    set(`"$PWD/${CA_FILE}"`, "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"),
  ].join("\n");
}

function saveCa(): Promise<void> {
  return attempt(() => downloadAnswer(CA_FILE, api.caCertificate()));
}

/** How an app reaches each running service, in the lane in view. */
export function ServiceHelp({ only }: { only?: string[] }): VNode | null {
  const services = health.value?.services.filter(({ name }) => !only || only.includes(name)) ?? [];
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
              <code>chaos-edge run</code> does both for a command.
            </p>
          </div>
          <details open={!!only}>
            <summary>A curl line, and the variables</summary>
            <div class="stack">
              <p>In the folder that has the certificate, try it:</p>
              {intercepted.map(({ name, host }) => (
                <Copyable
                  key={name}
                  text={`curl -i --proxy ${shellWord(proxy)} --cacert ${CA_FILE} ${
                    shellWord(`https://${host!.replaceAll("*", "www")}/`)
                  }`}
                  what={`the curl line for ${name}`}
                />
              ))}
              <p>And start the app in a shell with these:</p>
              <Copyable text={variablesFor(proxy)} what="the variables" />
              <Hint text="With the last two, an app may trust no other CA. If it calls other hosts too, use the lines that the proxy prints in its terminal." />
            </div>
          </details>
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
  if (tcpServices.value.includes(name)) {
    return (
      <div>
        <p>
          For <b>{name}</b>, connect its client here{url.includes(REDACTED) && ", with its own password"}.{" "}
          {lane.value ? "Only the default rules reach it." : "Only rules that name it apply."}
        </p>
        <Copyable text={url.replace("tcp://", "")} what={`the address of ${name}`} />
      </div>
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
      <Copyable
        text={`curl -i ${lane.value && `-H 'x-chaos-lane: ${lane.value}' `}${shellWord(`${url}/`)}`}
        what={`the curl line for ${name}`}
      />
    </div>
  );
}
