import type { FunctionComponent, VNode } from "preact";
import { RuleForm } from "../form/rule_form.tsx";
import { SettingForm, settingForm } from "../form/setting_form.tsx";
import { Empty } from "../parts/empty.tsx";
import { ruleForm } from "../rules/open.ts";
import { RulesView } from "../rules/view.tsx";
import { changesUnderWay } from "../state/changes.ts";
import { connection, refusalMessage } from "../state/connection.ts";
import { draft, isReviewing } from "../state/draft.ts";
import { lane, type Tab, tab } from "../state/place.ts";
import { catalog, running } from "../state/proxy.ts";
import { TrafficView } from "../traffic/view.tsx";
import { HistoryView } from "../views/history.tsx";
import { LanesView } from "../views/lanes.tsx";
import { VerdictView } from "../views/verdict.tsx";
import { YamlView } from "../yaml/view.tsx";
import { Banners } from "./banners.tsx";
import { DraftBar } from "./draft_bar.tsx";
import { GoneLane, LeaveLane } from "./gone_lane.tsx";
import { Header } from "./header.tsx";
import { Review } from "./review.tsx";
import { AddedServices } from "./service_help.tsx";
import { Toast } from "./toast.tsx";
import { TokenPrompt } from "./token_prompt.tsx";

const VIEWS: Record<Tab, FunctionComponent> = {
  traffic: TrafficView,
  rules: RulesView,
  yaml: YamlView,
  history: HistoryView,
  lanes: LanesView,
  verdict: VerdictView,
};

export function App(): VNode {
  return (
    <>
      <Header />
      <Banners />
      <main tabIndex={-1} aria-busy={changesUnderWay.value > 0}>
        <Content />
        <Toast />
      </main>
      {draft.value && <DraftBar draft={draft.value} />}
      {ruleForm.value && <RuleForm start={ruleForm.value} />}
      {settingForm.value && <SettingForm start={settingForm.value} />}
      <AddedServices />
      {isReviewing.value && draft.value && running.value && <Review draft={draft.value} current={running.value} />}
    </>
  );
}

function Content(): VNode {
  const state = connection.value;
  if (state === "locked") return <TokenPrompt />;
  if (state === "gone") return tab.value === "lanes" ? <LanesView /> : <GoneLane />;
  if (state === "refused") {
    return (
      <Empty icon="alert" title="The proxy refused the dashboard">
        <p>{refusalMessage.value}.</p>
        {lane.value && <LeaveLane />}
      </Empty>
    );
  }
  if (!running.value || tab.value === "rules" && !catalog.value || state === "connecting") {
    return (
      <p class="empty muted">{state === "reconnecting" ? "The proxy is not answering. Still trying…" : "Loading…"}</p>
    );
  }
  const View = VIEWS[tab.value];
  return <View key={lane.value} />;
}
