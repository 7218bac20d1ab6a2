import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { LaneSummary } from "../../src/base/api.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { copy } from "../parts/export.ts";
import { countdown } from "../parts/format.ts";
import { PageHead } from "../parts/page_head.tsx";
import { api } from "../state/api.ts";
import { browsedLane, browsedLaneIsGone, browseIn, stopBrowsingIn } from "../state/browsing.ts";
import { makeLane, renewLane } from "../state/changes.ts";
import { now } from "../state/clock.ts";
import { forgetLane, goneLanes } from "../state/seen_lanes.ts";
import { attempt, notice } from "../state/notice.ts";
import { go, lane } from "../state/place.ts";
import { health, lanes, proxyUrl } from "../state/proxy.ts";
import { NewLane } from "./new_lane.tsx";

export function LanesView(): VNode {
  const [isCreating, setCreating] = useState(false);
  const [toDelete, setToDelete] = useState<string>();
  const remove = (id: string): Promise<void> =>
    attempt(async () => {
      setToDelete(undefined);
      await api.deleteLane(id);
      stopBrowsingIn(id);
      if (id === lane.value) go("lanes", "");
      forgetLane(id);
      await lanes.refresh();
      notice.value = { text: `Lane ${id} deleted.` };
    });
  return (
    <div class="page narrow">
      <PageHead
        title="Lanes"
        about="A lane has its own rules and traffic, so you can break things without touching anyone else."
      >
        <Button icon="plus" look="primary" onClick={() => setCreating(true)}>New lane</Button>
      </PageHead>
      {browsedLane.value && !browsedLaneIsGone.value && (
        <div class="note actions" role="status">
          <p class="grow">
            This browser's requests to the proxy go to the lane <b>{browsedLane.value}</b>.{" "}
            <a href={`${proxyUrl.value}/`} target="_blank" rel="noopener">Open the app</a>
          </p>
          <Button onClick={() => browseIn("")}>Stop browsing in it</Button>
        </div>
      )}
      <ul class="stack">
        <LaneCard id="" version={health.value?.version ?? 1} url={proxyUrl.value} />
        {lanes.value?.lanes.map((one) => <LaneCard key={one.id} {...one} onDelete={() => setToDelete(one.id)} />)}
        {goneLanes.value.map(({ id, text }) => (
          <li key={id} class="card lane" aria-label={`${id}, gone`}>
            <div class="rule-title">
              <h3>{id}</h3>
              <span class="badge warn">gone</span>
              <span class="muted small">This page still has the rules that it last saw there.</span>
            </div>
            <div class="actions">
              <Button onClick={() => attempt(() => makeLane(id, text))}>Make it again</Button>
              <Button onClick={() => forgetLane(id)}>Forget it</Button>
            </div>
          </li>
        ))}
      </ul>
      {isCreating && <NewLane onClose={() => setCreating(false)} />}
      {toDelete && (
        <Dialog
          title={`Delete the lane ${toDelete}?`}
          onClose={() => setToDelete(undefined)}
          onSubmit={() => remove(toDelete)}
          footer={
            <>
              <Button onClick={() => setToDelete(undefined)}>Cancel</Button>
              <Button submit look="primary">Delete</Button>
            </>
          }
        >
          <p>Its rules, history and traffic go with it, and requests that still name it get a 400.</p>
        </Dialog>
      )}
    </div>
  );
}

type CardProps = Pick<LaneSummary, "id" | "version" | "url"> & Partial<LaneSummary> & { onDelete?(): void };

function LaneCard({ id, version, url, enabled, expiresAt, onDelete }: CardProps): VNode {
  const isBrowsed = id === browsedLane.value;
  return (
    <li class="card lane" aria-label={id || "Default"}>
      <div class="rule-title">
        <h3>{id || "Default"}</h3>
        {id === lane.value && <span class="badge good">in view</span>}
        {enabled === false && <span class="badge plain">Chaos off</span>}
        <span class="muted small">version {version}{expiresAt && <TimeLeft until={expiresAt} />}</span>
      </div>
      <code>{url}</code>
      <div class="actions">
        <Button off={id === lane.value} onClick={() => go("traffic", id)}>Switch to it</Button>
        <Button icon="copy" onClick={() => copy(url, "the base URL")}>Copy the base URL</Button>
        {id && (
          <>
            <Button pressed={isBrowsed} onClick={() => browseIn(isBrowsed ? "" : id)}>Browse in this lane</Button>
            <Button onClick={() => renewLane(id)}>Renew</Button>
            <Button icon="trash" look="quiet" label={`Delete the lane ${id}`} onClick={onDelete} />
          </>
        )}
      </div>
    </li>
  );
}

function TimeLeft({ until }: { until: string }): VNode {
  return <>{" "}· ends in {countdown(Date.parse(until) - Math.max(now.value, Date.now()))}</>;
}
