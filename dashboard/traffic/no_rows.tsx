import type { VNode } from "preact";
import { Button } from "../parts/button.tsx";
import { Copyable } from "../parts/copyable.tsx";
import { Empty } from "../parts/empty.tsx";
import { ServiceHelp } from "../shell/service_help.tsx";
import { compiled, listed, paused, showOnly } from "../state/journal.ts";
import { hasOpen } from "../state/open.ts";
import { baseUrl, running } from "../state/proxy.ts";
import { shellWord } from "./curl.ts";
import { FIELD_NAMES } from "./filter.ts";
import { testPath, TestRequest } from "./test_request.tsx";

/** Why the table is empty, and what to do about it. */
export function NoRows(): VNode {
  if (listed.value.length > 0) return <NoMatch />;
  if (paused.value) return <Paused />;
  return hasOpen.value ? <p class="empty muted">No request has ended yet.</p> : <NoTraffic />;
}

function NoMatch(): VNode {
  return (
    <Empty icon="search" title="No request matches">
      {compiled.value.problems.map((problem) => <p key={problem} class="note warn" role="status">{problem}</p>)}
      <p>
        Filter by any text, a URL, or a field, such as <code>status:5xx</code> or{" "}
        <code>path:/users</code>. A minus in front leaves those out. The fields are {FIELD_NAMES.join(", ")}.
      </p>
      <Button onClick={() => showOnly("")}>Show all requests</Button>
    </Empty>
  );
}

function Paused(): VNode {
  return (
    <Empty icon="pause" title="The table is paused">
      <p>Traffic still flows, and appears when you resume.</p>
    </Empty>
  );
}

function NoTraffic(): VNode {
  const command = `curl -i ${shellWord(baseUrl.value + testPath().replace(/^\/?/, "/"))}`;
  const target = running.value?.target;
  return (
    <Empty icon="bolt" title="No traffic yet">
      {target && (
        <>
          <p>
            Point your app at <code>{baseUrl.value}</code>. Its requests go on to{" "}
            {target === "demo" ? "the built-in demo API" : <code>{target}</code>}, and appear here.
          </p>
          <Copyable text={command} what="the command" />
        </>
      )}
      <ServiceHelp />
      <TestRequest />
    </Empty>
  );
}
