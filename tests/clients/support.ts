import assert from "node:assert/strict";
import process from "node:process";
import { ROOT } from "../support/processes.ts";
import { AWS_SECRET, standInReply } from "./stand_in.ts";

export const program = (name) => `${ROOT}tests/clients/programs/${name}`;

/** The Node on PATH, and any newer ones that CI names, with colons between. */
export const NODES = ["node", ...process.env.CHAOS_TEST_NODES?.split(":") ?? []];

/**
 * Nothing here can reach a real host. Python and Node, whose SDKs keep real names, are made to refuse every look-up, by
 * hooks of the user's own that ours must keep. All other clients call names under .test.
 */
export const OFFLINE = {
  PYTHONPATH: program("offline"),
  NODE_OPTIONS: `--require ${JSON.stringify(program("offline/preload.cjs"))}`,
  ...Object.fromEntries(
    ["HTTP", "HTTPS", "ALL", "NO"].flatMap((name) => [`${name}_PROXY`, `${name.toLowerCase()}_proxy`])
      .map((name) => [name, undefined]),
  ),
  AWS_ACCESS_KEY_ID: "dummy",
  AWS_SECRET_ACCESS_KEY: AWS_SECRET,
  AWS_SESSION_TOKEN: undefined,
  AWS_PROFILE: undefined,
  AWS_REGION: "eu-west-1",
  AWS_DEFAULT_REGION: "eu-west-1",
  AWS_CONFIG_FILE: "/dev/null",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  AWS_EC2_METADATA_DISABLED: "true",
  DENO_NO_UPDATE_CHECK: "1",
  GOTOOLCHAIN: "local",
  GOPROXY: "off",
  PYTHONDONTWRITEBYTECODE: "1",
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
};

/** Writes a config that sends each service's host to one stand-in, and gives that. */
export async function intercept(t, hosts, global = []) {
  const up = await t.upstream(standInReply);
  const services = Object.fromEntries(Object.entries(hosts).map(([name, host]) => [name, { host, target: up.url }]));
  t.file("chaos.yaml", JSON.stringify({ services, global }));
  return up;
}

/** Runs the command line, with a space in the path of every file that it gives the command. */
export async function cli(t, args, env = {}) {
  const TMPDIR = `${t.dir}/temporary files`;
  await Deno.mkdir(TMPDIR, { recursive: true });
  return await t.cli(args, { env: { ...OFFLINE, TMPDIR, XDG_CONFIG_HOME: t.dir, ...env } });
}

/** Runs a command behind the proxy, which has to pass, and gives what the command printed. */
export async function run(t, command, env) {
  const { code, output } = await cli(t, ["run", "--", "sh", "-c", '"$@" > printed', "sh", ...command], env);
  const printed = Deno.readTextFileSync(`${t.dir}/printed`);
  assert.equal(code, 0, printed + output);
  assert.doesNotMatch(output, /Other hosts|certificate/);
  return printed;
}
