import { type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { SIDE_BY_SIDE, SIDE_BY_SIDE_COLUMNS, sideBySide } from "../load/side_by_side.ts";
import { HELLO, HELLO_PATH } from "../servers/payloads.ts";
import { type ProxyOptions, startProxy } from "../servers/proxy.ts";
import { scratchFile } from "../servers/scratch.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { newTable } from "../table.ts";

const ROUNDS = 7;

/** The load asks for the last entry. */
function replaying(size: number): ProxyOptions {
  const entries = Array.from({ length: size }, (_, i) => ({
    request: { method: "GET", url: `https://api.example.com${i === size - 1 ? HELLO_PATH : `/users/${i}`}` },
    response: { status: 200, content: { mimeType: "application/json", text: HELLO } },
  }));
  const replay = scratchFile(`replay-${size}.har`, JSON.stringify({ log: { entries } }));
  return { pin: "proxy", rules: () => ({ replay, target: undefined, global: [] }) };
}

export const replay: Scenario = {
  name: "replay",
  title: "Replay",
  ...SUBJECT_ALONE,
  async run(lab) {
    const columns = SIDE_BY_SIDE_COLUMNS;
    const speed = newTable({ id: "replay", title: "Replay, against forwarding", columns });
    const size = newTable({ id: "replay-size", title: "A recording of 10,000 entries, against one of ten", columns });
    const upstream = await nginxUpstream("load");

    await lab.each([speed, size], async (contender) => {
      await using forwarding = await startProxy(contender, upstream, { pin: "proxy" });
      await using small = await startProxy(contender, upstream, replaying(10));
      await using large = await startProxy(contender, upstream, replaying(10_000));
      await sideBySide(forwarding, small, 3);
      await lab.repeat(speed, contender.name, ROUNDS, () => sideBySide(forwarding, small));
      // A process that has had less load is slower, whatever it holds.
      await sideBySide(forwarding, large, 3 + ROUNDS);
      await lab.repeat(size, contender.name, ROUNDS, () => sideBySide(small, large));
    });
    return {
      method: `${SIDE_BY_SIDE} No rules; medians of ${ROUNDS} rounds.`,
      tables: [speed, size],
    };
  },
};
