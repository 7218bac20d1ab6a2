import type { ComponentChildren, VNode } from "preact";
import type { Entry, EntryDetail, OpenDetail, OpenEntry, Transfer } from "../../src/base/api.ts";
import { grpcStatusName } from "../../src/base/shared/grpc_status.ts";
import { addressOf } from "../../src/base/shared/address.ts";
import { NO_TARGET_HOST } from "../../src/base/shared/in_place.ts";
import { Button } from "../parts/button.tsx";
import { copy } from "../parts/export.ts";
import { dateAndTime } from "../parts/format.ts";
import { openRuleForm } from "../rules/open.ts";
import { api, hasToken } from "../state/api.ts";
import { showOnly } from "../state/journal.ts";
import { attempt, notice } from "../state/notice.ts";
import { isOpen } from "../state/open.ts";
import { lane } from "../state/place.ts";
import { health, proxyUrl, serviceNames } from "../state/proxy.ts";
import { Body } from "./body.tsx";
import { BreakpointButton, ReleaseButtons } from "./breakpoint.tsx";
import { asCurl, headerLines } from "./curl.ts";
import { Age } from "./in_progress.tsx";
import { kindOf, targetOf } from "./kind.ts";
import { Listing } from "./listing.tsx";
import { conditionsFor, routeFor } from "./route_for.ts";
import { showRuleOf } from "./rule_link.ts";
import { State, Status } from "./status.tsx";
import { carried, openStory, story } from "./story.ts";
import { stubAnswer } from "./stub_answer.ts";
import { Timing } from "./timing.tsx";
import { useDetail } from "./use_detail.ts";

export function Details({ entry: listed, onClose }: { entry: Entry; onClose(): void }): VNode {
  const asked = { isLive: !!listed.websocket?.open, change: listed };
  const { detail, error } = useDetail(listed.id, (id) => api.entry(lane.value, id), asked);
  const entry = detail ?? listed;
  const copyCurl = async (): Promise<void> => {
    const address = addressOf(entry, proxyUrl.value, health.value?.services ?? []);
    const ca = { url: new URL("ca.pem", location.href).href, needsToken: hasToken() };
    const { command, caveats } = asCurl(entry, detail?.requestBody ?? null, address, ca);
    await copy(command, ["as curl", ...caveats].join(". "));
  };
  const addFault = (): Promise<void> =>
    openRuleForm({ route: routeFor(entry), when: conditionsFor(entry, serviceNames.value.length > 0) });
  const sendAgain = (): Promise<void> =>
    attempt(async () => {
      await api.resend(lane.value, entry.id);
      notice.value = { text: "Sent again, through the rules as they are now. The verdict does not judge it." };
    });
  return (
    <Frame entry={entry} badge={<Status entry={entry} />} onClose={onClose}>
      <p class={`story ${kindOf(entry)}`}>{story(entry)}</p>
      <p class="muted small">
        Request {entry.id} · version {entry.version} · {dateAndTime(entry.at)}
        {entry.byHand && " · sent by hand, and not judged"}
      </p>
      <div class="actions">
        <Button icon="bolt" onClick={addFault}>Add a fault for this route</Button>
        {entry.status !== 101 && <Button icon="send" onClick={sendAgain}>Send again</Button>}
        {entry.status !== null && entry.status !== 101 && entry.grpcStatus === null && (
          <Button
            icon="plus"
            off={!detail}
            onClick={() => stubAnswer(detail!)}
          >
            Stub this answer
          </Button>
        )}
        <BreakpointButton entry={entry} />
        <Button icon="copy" off={!detail && !error} onClick={copyCurl}>Copy as curl</Button>
      </div>
      <Facts entry={entry} {...entry.websocket} />
      {error && <p class="muted">The bodies cannot be shown. {error}.</p>}
      {detail && <Bodies detail={detail} sent={detail.requestBytes} got={detail.responseBytes} />}
      <Timing entry={entry} />
      {entry.held && <p class="muted small">Held {entry.held}.</p>}
      <Fired entry={entry} />
      <Heads entry={entry} />
    </Frame>
  );
}

/** There is no more to fetch of one, since its bytes are not kept. */
export function ExchangeDetails({ entry, onClose }: { entry: Entry; onClose(): void }): VNode {
  const { id, version, at, service, requestBytes, responseBytes, tcp } = entry;
  return (
    <Frame entry={entry} badge={<Status entry={entry} />} onClose={onClose}>
      <p class={`story ${kindOf(entry)}`}>{story(entry)}</p>
      <p class="muted small">Exchange {id} · version {version} · {dateAndTime(at)}</p>
      <div class="actions">
        <Button icon="bolt" onClick={() => openRuleForm({ route: null, when: { service } })}>
          Add a fault for this service
        </Button>
        <BreakpointButton entry={entry} />
        <Button icon="search" onClick={() => showOnly(`connection:${tcp!.connection}`, id)}>
          Show this connection
        </Button>
      </div>
      <Facts entry={entry} fromClient={{ bytes: requestBytes! }} toClient={{ bytes: responseBytes! }} />
      <p class="muted small">The bytes are not kept, since a log-in is among them.</p>
      <Timing entry={entry} />
      <Fired entry={entry} />
    </Frame>
  );
}

export function OpenDetails({ entry, onClose }: { entry: OpenEntry; onClose(): void }): VNode {
  const isLive = isOpen(entry);
  const { detail } = useDetail(entry.id, (id) => api.openEntry(id), {
    isLive,
    change: `${entry.state} ${entry.status}`,
  });
  const { state, fromClient, toClient } = entry;
  return (
    <Frame entry={entry} badge={isLive && <State entry={entry} />} onClose={onClose}>
      <p class={`story ${isLive && state === "paused" ? "waiting" : "left"}`}>
        {isLive ? openStory(entry) : "It is no longer listed as in progress. This is how it last stood."}
      </p>
      <p class="muted small">
        Version {entry.version} · {dateAndTime(entry.at)}
        {isLive && (
          <>
            {" · open for "}
            <Age entry={entry} />
          </>
        )}
      </p>
      {isLive && state === "paused" && <ReleaseButtons entry={entry} />}
      <div class="actions">
        <BreakpointButton entry={entry} />
      </div>
      <Facts entry={entry} {...state !== "paused" && { fromClient, toClient }} />
      {detail && entry.status !== 101 && !entry.tcp && (
        <Bodies detail={detail} sent={fromClient.bytes} got={toClient.bytes} />
      )}
      <Fired entry={entry} />
      {detail && !entry.tcp && <Heads entry={detail} />}
    </Frame>
  );
}

interface FrameProps {
  entry: Entry | OpenEntry;
  badge: ComponentChildren;
  onClose(): void;
  children: ComponentChildren;
}

function Frame({ entry, badge, onClose, children }: FrameProps): VNode {
  return (
    <section class="details" aria-label="Request details">
      <div class="details-head">
        {badge}
        <h2 title={targetOf(entry)}>{entry.method} {entry.tcp ? entry.service : targetOf(entry)}</h2>
        <Button icon="close" label="Close the details" look="quiet" onClick={onClose} />
      </div>
      <div class="details-body" tabIndex={0} role="group" aria-label="Bodies, timing, rules and headers">
        {children}
      </div>
    </section>
  );
}

function Facts(
  { entry, fromClient, toClient }: { entry: Entry | OpenEntry; fromClient?: Transfer; toClient?: Transfer },
): VNode | null {
  const grpc = "grpcStatus" in entry ? entry.grpcStatus : null;
  const lines = Object.entries({
    Operation: entry.operation,
    "gRPC status": grpc !== null && `${grpc} ${grpcStatusName(grpc)}, under HTTP ${entry.status}`,
    Service: entry.service,
    ...entry.intercepted
      ? { Intercepted: `${entry.scheme}://${entry.host}` }
      : { Target: entry.host !== NO_TARGET_HOST && entry.host },
    Protocol: entry.protocol,
    "From the client": fromClient && carried(fromClient),
    "To the client": toClient && carried(toClient),
  }).filter((line): line is [string, string] => !!line[1]);
  return lines.length > 0 ? <Listing lines={lines} /> : null;
}

function Bodies(
  { detail, sent, got }: { detail: EntryDetail | OpenDetail; sent: number | null; got: number | null },
): VNode {
  return (
    <>
      <Body side="Request" body={detail.requestBody} headers={detail.requestHeaders} passed={sent} />
      <Body side="Response" body={detail.responseBody} headers={detail.responseHeaders} passed={got} />
    </>
  );
}

function Fired({ entry: { faults, version } }: { entry: Entry | OpenEntry }): VNode {
  return (
    <>
      <h3>Rules that fired</h3>
      {faults.length === 0 ? <p class="muted">None.</p> : (
        <ul class="fired">
          {faults.map(({ rule, fault, detail, skipped }, i) => (
            <li key={i}>
              <button type="button" class="link" onClick={() => showRuleOf(version, rule)}>{rule}</button>
              <span class={`badge ${skipped ? "plain" : ""}`}>{fault}</span>
              <span class="muted">{skipped && "did not fire; "}{detail}</span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function Heads({ entry }: { entry: Entry | OpenDetail }): VNode {
  return (
    <>
      {entry.query && <Listing title="Query" lines={[...new URLSearchParams(entry.query)]} />}
      <Listing title="Request headers" lines={headerLines(entry.requestHeaders)} />
      <Listing title="Response headers" lines={headerLines(entry.responseHeaders)} />
    </>
  );
}
