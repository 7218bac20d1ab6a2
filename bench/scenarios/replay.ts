import { type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { SIDE_BY_SIDE, SIDE_BY_SIDE_COLUMNS, sideBySide } from "../load/side_by_side.ts";
import { type ProxyOptions, startProxy } from "../servers/proxy.ts";
import { scratchFile } from "../servers/scratch.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { newTable } from "../table.ts";

const ROUNDS = 7;

/** Each request is for the next of so many users. */
const asking = (users: number): string =>
  scratchFile(
    `users-${users}.lua`,
    `local n = 0\nrequest = function() n = n % ${users} + 1; return wrk.format("GET", "/users/" .. n) end`,
  );

function replaying(users: number): ProxyOptions {
  const entries = Array.from({ length: users }, (_, i) => ({
    request: { method: "GET", url: `https://api.example.com/users/${i + 1}` },
    response: { status: 200, content: { mimeType: "application/json", text: JSON.stringify({ id: i + 1 }) } },
  }));
  const replay = scratchFile(`users-${users}.har`, JSON.stringify({ log: { entries } }));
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
    const script = asking(10);

    await lab.each([speed, size], async (contender) => {
      await using forwarding = await startProxy(contender, upstream, { pin: "proxy" });
      await using small = await startProxy(contender, upstream, replaying(10));
      await using large = await startProxy(contender, upstream, replaying(10_000));
      await sideBySide(forwarding, small, 3, script);
      await lab.repeat(speed, contender.name, ROUNDS, () => sideBySide(forwarding, small, 1, script));
      await sideBySide(small, large, 3, script);
      await lab.repeat(size, contender.name, ROUNDS, () => sideBySide(small, large, 1, script));
    });
    return {
      method: `${SIDE_BY_SIDE} All are asked for the same ten paths; medians of ${ROUNDS} rounds.`,
      tables: [speed, size],
    };
  },
};
