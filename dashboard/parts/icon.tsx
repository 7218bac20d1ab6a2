import type { VNode } from "preact";

const PATHS = {
  bolt: "M9 1.5 3 9h4.5L7 14.5 13 7H8.5z",
  plus: "M8 3v10M3 8h10",
  close: "m4 4 8 8m0-8-8 8",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  undo: "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  pause: "M5.5 3.5v9m5-9v9",
  play: "M5 3v10l8-5z",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.5 9h7l.5-9",
  edit: "m10.5 2.5 3 3-8 8h-3v-3z",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
  send: "M14 2 2 7l5 2 2 5zM14 2 7 9",
  chart: "M3 13V8m5 5V3m5 10V6",
  check: "m3 8.5 3.5 3.5L13 4.5",
  alert: "M8 2 1.5 13.5h13zM8 6.5v3m0 2v.01",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V4.5a2.5 2.5 0 0 1 5 0V7",
  theme: "M8 2a6 6 0 0 0 0 12A6 6 0 0 0 8 2v12M8 5h5M8 8h6M8 11h5",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5 14 14",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
