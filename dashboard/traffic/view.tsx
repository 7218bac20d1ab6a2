import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Charts } from "../charts/charts.tsx";
import { Button } from "../parts/button.tsx";
import { downloadAnswer } from "../parts/export.ts";
import { count, counted } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { api } from "../state/api.ts";
import { filter, listed, missed, paused, received, rows, scope, selected, togglePause } from "../state/journal.ts";
import { attempt, notice } from "../state/notice.ts";
import { hasOpen, selectedOpen } from "../state/open.ts";
import { lane } from "../state/place.ts";
import { Connections } from "./connections.tsx";
import { Details, ExchangeDetails, OpenDetails } from "./details.tsx";
import { type Scope, SCOPES } from "./filter.ts";
import { InProgress } from "./in_progress.tsx";
import { NoRows } from "./no_rows.tsx";
import { Table } from "./table.tsx";
import { showsSender, TestRequest } from "./test_request.tsx";

const showsCharts = signal(matchMedia("(min-width: 700px) and (min-height: 600px)").matches);

export function TrafficView(): VNode {
  const view = useRef<HTMLDivElement>(null);
  const close = (): void => {
    selected.value = selectedOpen.value = undefined;
    view.current?.querySelector<HTMLElement>(".table")?.focus();
  };
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if ((event.target as Element).closest("input, select, dialog") || event.ctrlKey || event.metaKey) return;
      if (event.key === "Escape" && (selected.value || selectedOpen.value)) close();
      if (event.key !== "/") return;
      event.preventDefault();
      view.current?.querySelector<HTMLElement>("[type=search]")?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <div class="traffic" ref={view}>
      <Toolbar />
      <Requests />
      {selected.value?.tcp
        ? <ExchangeDetails entry={selected.value} onClose={close} />
        : selected.value
        ? <Details entry={selected.value} onClose={close} />
        : selectedOpen.value && <OpenDetails entry={selectedOpen.value} onClose={close} />}
    </div>
  );
}

function Toolbar(): VNode {
  const clear = (): Promise<void> => attempt(() => api.reset(lane.value));
  const exportHar = (): Promise<void> =>
    attempt(async () => {
      await downloadAnswer("chaos-edge.har", api.har(lane.value));
      notice.value = {
        text: "Exported with bodies. Credentials are known by their names, so look before you share it.",
      };
    });
  return (
    <div class="toolbar">
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Filter"
          placeholder="Filter: /users status:5xx -method:GET"
          spellcheck={false}
          autocapitalize="off"
          value={filter.value}
          onInput={(event) => filter.value = event.currentTarget.value}
        />
      </label>
      <select aria-label="Show" value={scope.value} onChange={(e) => scope.value = e.currentTarget.value as Scope}>
        {Object.entries(SCOPES).map(([key, name]) => <option key={key} value={key}>{name}</option>)}
      </select>
      <div class="actions tools">
        <Button icon={paused.value ? "play" : "pause"} onClick={togglePause}>
          {paused.value ? "Resume" : "Pause"}
        </Button>
        <Button icon="trash" onClick={clear}>Clear</Button>
        <Button icon="download" onClick={exportHar}>Export HAR</Button>
        <Button icon="send" pressed={showsSender.value} onClick={() => showsSender.value = !showsSender.value}>
          Test
        </Button>
        <Button icon="chart" pressed={showsCharts.value} onClick={() => showsCharts.value = !showsCharts.value}>
          Charts
        </Button>
      </div>
    </div>
  );
}

function Requests(): VNode {
  const [total, shown] = [listed.value.length, rows.value.length];
  const held = paused.value && received.value - paused.value.received;
  return (
    <div class="requests">
      {showsSender.value && (total > 0 || hasOpen.value) && <TestRequest />}
      {showsCharts.value && total > 0 && <Charts />}
      <Connections />
      <InProgress />
      {shown > 0 ? <Table /> : <NoRows />}
      <p class="tally">
        <span>{shown < total && `${count(shown)} of `}{counted(total, "request")}</span>
        {received.value > total && !paused.value && <span>the newest of {count(received.value)}</span>}
        {missed.value > 0 && <span>{count(missed.value)} went by too fast to list or chart</span>}
        {held !== undefined && <strong>Paused, with {count(held)} new</strong>}
      </p>
    </div>
  );
}
