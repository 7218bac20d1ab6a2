// Debian's PostgreSQL and Redis, each on a free port and in a folder of its own.
import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import process from "node:process";
import { freePort } from "../../../bench/servers/server.ts";
import { until } from "../../support/clients.ts";
import { launch } from "../../support/processes.ts";

const VERSIONS = "/usr/lib/postgresql";
const BIN = `${VERSIONS}/${existsSync(VERSIONS) ? readdirSync(VERSIONS).sort().at(-1) : "none"}/bin`;

/** Postgres refuses to run as root. */
const AS_USER = process.getuid() === 0 ? ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] : [];

export const PASSWORD = "s3cret-pw";
export const NODE_MODULES = new URL("node_modules", import.meta.url).pathname;

/** The options of a test that needs both servers, and Node's clients. */
export const NEEDS = {
  needs: [`${BIN}/initdb`, "redis-server", "node"],
  lacks: existsSync(NODE_MODULES) ? [] : ["the packages of tests/clients/databases"],
};

async function serve(t, command, ready) {
  const run = launch(t, command);
  // Killed outright, Postgres would leave its shared memory behind.
  t.defer(() => (run.child.kill("SIGINT"), run.exited));
  await until(() => ready.test(run.output) || run.code !== undefined, command.join(" "), 60_000);
  assert.equal(run.code, undefined, run.output);
}

async function startPostgres(t) {
  const [folder, port] = [`${t.dir}/postgres`, freePort()];
  mkdirSync(folder);
  chmodSync(t.dir, 0o755);
  chmodSync(folder, 0o777);
  const data = ["-D", `${folder}/data`];
  const user = ["-U", "postgres", "-A", "scram-sha-256", "--pwfile", t.file("password", PASSWORD)];
  const made = await launch(t, [
    ...AS_USER,
    `${BIN}/initdb`,
    ...data,
    ...user,
    "--no-sync",
    "--no-locale",
    "-E",
    "UTF8",
  ])
    .exited;
  assert.equal(made.code, 0, made.output);
  await serve(t, [...AS_USER, `${BIN}/postgres`, ...data, "-F", "-p", `${port}`, "-k", ""], /ready to accept/);
  return port;
}

async function startRedis(t) {
  const port = freePort();
  await serve(t, ["redis-server", "--port", `${port}`, "--bind", "127.0.0.1", "--save", ""], /Ready to accept/);
  return port;
}

/** Gives their ports, and a config's `services` for them. */
export async function startDatabases(t) {
  const [postgres, redis] = await Promise.all([startPostgres(t), startRedis(t)]);
  const services = {
    db: { target: `postgres://postgres:${PASSWORD}@localhost:${postgres}/postgres`, env: "DATABASE_URL" },
    cache: { target: `redis://localhost:${redis}/0`, env: "REDIS_URL" },
  };
  return { postgres, redis, services };
}
