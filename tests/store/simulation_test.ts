// Several instances on one store, over links that delay, refuse and lose replies, while instances are killed.
import assert from "node:assert/strict";
import { hash } from "../../src/base/hash.ts";
import { readConfig } from "../../src/rules/config/read.ts";
import { Instance } from "../../src/instance.ts";
import { launch } from "../../src/server.ts";
import { Database } from "../../src/engine/store/kv/database.ts";
import { KvStore } from "../../src/engine/store/kv/kv_store.ts";
import { range, sleep, until } from "../support/clients.ts";
import { driver, test } from "../support/world.ts";

const QUIET = { warn() {} };
const CALM = { lostReplies: 0, errors: 0 };

/** `kv` as a client sees it that sends a write again when the reply is lost. */
function linkTo(kv, random, weather, host) {
  const call = async (operation, { resends = false } = {}) => {
    const fails = () => host.isDead || random() < weather.errors;
    await sleep(random() * 4);
    if (fails()) throw new Error("the request was lost");
    const result = await operation();
    await sleep(random() * 4);
    if (fails()) throw new Error("the reply was lost for good");
    return resends && random() < weather.lostReplies ? await call(operation, { resends }) : result;
  };
  return {
    getMany: (keys) => call(() => kv.getMany(keys)),
    list(selector) {
      let rows;
      const next = async () => (rows ??= (await call(() => Array.fromAsync(kv.list(selector)))).values()).next();
      return { next };
    },
    atomic() {
      const steps = [];
      const step = (name) => (...args) => steps.push((atomic) => atomic[name](...args));
      const commit = () =>
        call(() => steps.reduce((atomic, one) => one(atomic), kv.atomic()).commit(), { resends: true });
      return { check: step("check"), set: step("set"), delete: step("delete"), commit };
    },
    close() {},
  };
}

async function simulate(t, seed, { kills, ...storm }) {
  let draws = 0;
  const random = () => hash(String(draws++), seed) / 2 ** 53;
  const kv = await Deno.openKv(":memory:");
  t.defer(() => kv.close());
  const weather = { ...CALM };
  const draft = readConfig("target: demo", {});
  const start = async () => {
    const host = { isDead: false, served: [] };
    const db = new Database(linkTo(kv, random, weather, host), QUIET.warn);
    const store = new KvStore(db, QUIET.warn, { leaseMs: 20 });
    const instance = new Instance({ listener: "socket", log: QUIET, store });
    t.defer(() => instance.close(100));
    const server = await launch(instance, draft, { source: "file", access: { loopback: true }, port: 0 });
    t.defer(() => server.stop(0));
    return Object.assign(host, driver(server.port), { instance });
  };
  const hosts = await Promise.all(range(3).map(() => start()));
  await hosts[0].lane("traffic");
  await Promise.all(hosts.map(({ instance }) => instance.lanes.sync()));
  Object.assign(weather, storm);

  const changes = [];
  const counts = [];
  const living = () => hosts.filter(({ isDead }) => !isDead);
  const actions = [
    async (host, n) => {
      const lane = `lane-${Math.floor(random() * 5)}`;
      const { status, json } = await host.lane(lane, { seed: n });
      changes.push({ lane, n, status, version: json.version });
    },
    async ({ instance }) => counts.push(await instance.lanes.named("traffic").counters.increment("n", {}, Date.now())),
    async (host, n) => {
      await host.send(`/_chaos/via/traffic/${n}`);
      host.served.push(`/${n}`);
    },
  ];

  await Promise.all(
    range(6).map(async (worker) => {
      for (const step of range(30)) {
        if (worker === 0 && kills && step === 12) hosts[0].isDead = true;
        const host = living()[Math.floor(random() * living().length)];
        await actions[Math.floor(random() * actions.length)](host, 1 + worker * 100 + step);
      }
    }),
  );

  Object.assign(weather, CALM);
  for (const host of living()) {
    await until(async () => (await host.send("/_chaos/journal?lane=traffic")).status === 200);
  }
  const witness = await start();
  assert.deepEqual((await witness.api("health")).problems, []);

  for (const [lane, tried] of Map.groupBy(changes, (change) => change.lane)) {
    const history = (await witness.api(`versions?lane=${lane}`)).versions ?? [];
    const stored = new Map(history.map(({ yaml, version }) => [Number(/seed\D+(\d+)/.exec(yaml)[1]), version]));
    assert.deepEqual([...stored.values()].sort((a, b) => a - b), range(history.length).map((i) => i + 1));
    for (const { n, status, version } of tried) {
      assert.ok([200, 409, 503].includes(status));
      if (status !== 503) {
        assert.equal(stored.get(n), status === 200 ? version : undefined, `change ${n} was answered ${status}`);
      }
    }
  }

  const confirmed = counts.filter(({ local }) => !local).map(({ count }) => count);
  const total = (await witness.instance.lanes.named("traffic").counters.increment("n", {}, Date.now())).count - 1;
  assert.equal(new Set(confirmed).size, confirmed.length);
  // Only a count that was marked as local may be missing.
  assert.ok(confirmed.length <= total && total <= counts.length, `${confirmed.length}, ${total}, ${counts.length}`);

  const paths = (await witness.entries("lane=traffic")).map(({ path }) => path);
  assert.equal(new Set(paths).size, paths.length);
  assert.deepEqual(living().flatMap(({ served }) => served).filter((path) => !paths.includes(path)), []);
  return { acknowledged: changes.filter(({ status }) => status === 200).length, confirmed, counts };
}

for (const seed of [1, 2]) {
  test(`with a third of all replies lost, every change and count is exact (seed ${seed})`, async (t) => {
    const { acknowledged, confirmed, counts } = await simulate(t, seed, { lostReplies: 0.33 });
    assert.ok(acknowledged > 10 && counts.length > 10);
    assert.equal(confirmed.length, counts.length);
  });

  test(`with errors and a kill too, nothing acknowledged is lost and nothing is stored twice (seed ${seed})`, async (t) => {
    const { acknowledged } = await simulate(t, seed, { lostReplies: 0.2, errors: 0.02, kills: true });
    assert.ok(acknowledged > 5);
  });
}
