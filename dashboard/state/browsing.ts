// The lane that this browser's own requests to the proxy go to, which a cookie chooses.
import { computed, signal } from "@preact/signals";
import { now } from "./clock.ts";
import { lanes, proxyUrl } from "./proxy.ts";

/** The one that programs set. A browser sends it to every proxy on the host. */
const FOR_ANY_PORT = "chaos-lane";

const writes = signal(0);
const ownName = computed(() => `${FOR_ANY_PORT}-${new URL(proxyUrl.value).port || 0}`);

/** Empty for the default rules. */
export const browsedLane = computed(() => {
  // Another tab can change a cookie, and not every browser tells.
  now.value, writes.value;
  return read(ownName.value) || read(FOR_ANY_PORT);
});

/** The proxy answers such a browser's requests with 400. */
export const browsedLaneIsGone = computed(() =>
  !!browsedLane.value && lanes.value?.lanes.every(({ id }) => id !== browsedLane.value)
);

export function browseIn(lane: string): void {
  write(ownName.value, lane);
  if (!lane) write(FOR_ANY_PORT, "");
  writes.value++;
}

export function stopBrowsingIn(lane: string): void {
  if (lane === browsedLane.value) browseIn("");
}

function read(name: string): string {
  return new RegExp(`(?:^|; )${name}="?([^;"]*)`).exec(document.cookie)?.[1] ?? "";
}

function write(name: string, lane: string): void {
  document.cookie = `${name}=${lane}; path=/; samesite=lax${lane ? "" : "; max-age=0"}`;
}
