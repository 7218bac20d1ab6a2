import { type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { SIDE_BY_SIDE, SIDE_BY_SIDE_COLUMNS, sideBySide } from "../load/side_by_side.ts";
import { startProxy } from "../servers/proxy.ts";
import { scratchFile } from "../servers/scratch.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { newTable } from "../table.ts";

const ROUNDS = 7;

const POSTS = `wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = '{"note":"' .. string.rep("x", 4085) .. '"}'`;

export const capture: Scenario = {
  name: "capture",
  title: "The cost of capturing bodies",
  ...SUBJECT_ALONE,
  async run(lab) {
    const columns = SIDE_BY_SIDE_COLUMNS;
    const gets = newTable({ id: "capture", title: "Bodies captured, against not", columns });
    const posts = newTable({ id: "capture-posts", title: "The same for posts of 4 KiB", columns });
    const upstream = await nginxUpstream("load");
    const keeping = (
      bodyBytes: number,
    ) => ({ pin: "proxy", rules: () => ({ capture: { bodyBytes }, global: [] }) } as const);

    await lab.each([gets, posts], async (contender) => {
      await using off = await startProxy(contender, upstream, keeping(0));
      await using on = await startProxy(contender, upstream, keeping(32 * 1024));
      await lab.warmPair(off, on);
      await lab.repeat(gets, contender.name, ROUNDS, () => sideBySide(off, on));
      const script = scratchFile("posts.lua", POSTS);
      await sideBySide(off, on, 2, script);
      await lab.repeat(posts, contender.name, ROUNDS, () => sideBySide(off, on, 1, script));
    });
    return { method: `${SIDE_BY_SIDE} No rules; medians of ${ROUNDS} rounds.`, tables: [gets, posts] };
  },
};
