import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { LaneSummary } from "../../src/api.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { copy } from "../parts/export.ts";
import { duration } from "../parts/format.ts";
import { PageHead } from "../parts/page_head.tsx";
import { call } from "../state/api.ts";
import { attempt, notice } from "../state/notice.ts";
import { go, lane } from "../state/place.ts";
import { health, lanes, proxyUrl } from "../state/proxy.ts";
import { NewLane } from "./new_lane.tsx";

function browsedLane(): string {
  return /(?:^|; )chaos-lane=([^;]*)/.exec(document.cookie)?.[1] ?? "";
}

export function LanesView(): VNode {
  const [browsed, setBrowsed] = useState(browsedLane);
  const [isCreating, setCreating] = useState(false);
  const [doomed, setDoomed] = useState<string>();
  const all = lanes.value?.lanes ?? [];

  // Cookies ignore ports, so this one reaches the proxy from a control port too.
  const browse = (id: string): void => {
    document.cookie = `chaos-lane=${id}; path=/; samesite=lax${id ? "" : "; max-age=0"}`;
    setBrowsed(browsedLane());
  };
  const remove = (id: string): Promise<void> =>
    attempt(async () => {
      setDoomed(undefined);
      await call(`lanes/${id}`, { method: "DELETE" });
      if (id === browsed) browse("");
      if (id === lane.value) go("lanes", "");
      await lanes.refresh();
      notice.value = { text: `Lane ${id} deleted.` };
    });

  const card = ({ id, version, url, expiresAt }: Omit<LaneSummary, "expiresAt"> & { expiresAt?: string }): VNode => (
    <li key={id} class="card lane" aria-label={id || "Default"}>
      <div class="rule-title">
        <h3>{id || "Default"}</h3>
        {id === lane.value && <span class="badge good">in view</span>}
        <span class="muted small">
          version {version}
          {expiresAt && ` · ends in ${duration(Math.max(0, Date.parse(expiresAt) - Date.now()))}`}
        </span>
      </div>
      <code>{url}</code>
      <div class="actions">
        <Button
          off={id === lane.value}
          onClick={() =>
            go("traffic", id)}
        >
          Switch to it
        </Button>
        <Button
          icon="copy"
          onClick={() =>
            copy(url, "the base URL")}
        >
          Copy the base URL
        </Button>
        {id && (
          <Button
            pressed={id === browsed}
            onClick={() => browse(id === browsed ? "" : id)}
          >
            Browse in this lane
          </Button>
        )}
        {id && (
          <Button
            icon="trash"
            look="quiet"
            label={`Delete the lane ${id}`}
            onClick={() => setDoomed(id)}
          />
        )}
      </div>
    </li>
  );

  return (
    <div class="page narrow">
      <PageHead
        title="Lanes"
        about="A lane has its own rules and traffic, so you can break things without touching anyone else."
      >
        <Button icon="plus" look="primary" onClick={() => setCreating(true)}>New lane</Button>
      </PageHead>
      {browsed && (
        <div class="note actions" role="status">
          <p class="grow">
            This browser's requests to the proxy go to the lane <b>{browsed}</b>
            {all.some(({ id }) => id === browsed) ? ". " : ", which is gone, so they fail. "}
            <a href={`${proxyUrl.value}/`} target="_blank" rel="noopener">Open the app</a>
          </p>
          <Button onClick={() => browse("")}>Stop browsing in it</Button>
        </div>
      )}
      <ul class="stack">{[{ id: "", version: health.value?.version ?? 1, url: proxyUrl.value }, ...all].map(card)}</ul>
      {isCreating && <NewLane onClose={() => setCreating(false)} />}
      {doomed && (
        <Dialog
          title={`Delete the lane ${doomed}?`}
          onClose={() => setDoomed(undefined)}
          onSubmit={() => remove(doomed)}
          footer={
            <>
              <Button onClick={() => setDoomed(undefined)}>Cancel</Button>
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
