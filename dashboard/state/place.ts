// Where the user is. It lives in the URL's fragment, so that links, Back and a reload all work.
import { batch, signal } from "@preact/signals";

export const TABS = {
  traffic: "Traffic",
  rules: "Rules",
  yaml: "YAML",
  history: "History",
  lanes: "Lanes",
  verdict: "Verdict",
};

export type Tab = keyof typeof TABS;

export const tab = signal<Tab>("traffic");
/** Empty for the default rules. */
export const lane = signal("");

export function linkTo(to: Tab, inLane = lane.value): string {
  return `#${to}${inLane && `?lane=${encodeURIComponent(inLane)}`}`;
}

export function go(to: Tab, inLane?: string): void {
  location.hash = linkTo(to, inLane);
  read();
}

function read(): void {
  const [name, query] = location.hash.slice(1).split("?");
  batch(() => {
    tab.value = Object.hasOwn(TABS, name) ? name as Tab : "traffic";
    lane.value = new URLSearchParams(query).get("lane") ?? "";
  });
}

read();
addEventListener("hashchange", read);
