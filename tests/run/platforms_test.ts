// What differs on Windows and macOS, as far as Linux can run it.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import process from "node:process";
import { createAuthority, signerOf } from "../../src/net/tls/authority.ts";
import { writeTrustFiles } from "../../src/run/interception/trust_files.ts";
import { interceptionVariables } from "../../src/run/interception/variables.ts";
import { invocationOf } from "../../src/run/invocation.ts";
import { fromPs } from "../../src/run/process_tree.ts";
import { usersShell } from "../../src/run/shell.ts";
import { ListenError } from "../../src/server.ts";
import { until } from "../support/clients.ts";
import { isInstalled, launch } from "../support/processes.ts";
import { test } from "../support/world.ts";

const WORDS = [
  "pay and not slow",
  "--",
  "-Da.b",
  "a,b",
  "$HOME",
  "%PATH%",
  "it's",
  "it’s",
  "1kb",
  "@a",
  "a\\",
  "a > b",
];
const MANGLED = ["", 'says "a b"', 'a\\"b', "a b\\", '"'];

test("on Windows a command keeps its words, and a variable replaces one that differs only in case", () => {
  const layers = [{ Path: "old", https_proxy: "theirs", Kept: "1" }, { PATH: "new", HTTPS_PROXY: "ours" }];
  assert.deepEqual(invocationOf(["pytest", ...WORDS], layers, "win32"), {
    argv: ["pytest", ...WORDS],
    env: { PATH: "new", HTTPS_PROXY: "ours", Kept: "1" },
  });
});

test("the variables that macOS or bash would take away reach the command, and not by way of the shell's own", async (t) => {
  const given = {
    DYLD_LIBRARY_PATH: "/it's here",
    LD_LIBRARY_PATH: "/b",
    BASH_ENV: t.file("noisy.sh", "echo noise"),
    LC_ALL: "xx_YY",
    PS1: "$ ",
  };
  const { argv, env } = invocationOf(["env"], [given], "darwin");
  const { output } = await launch(t, ["env", "-i", ...argv]).exited;
  const lines = output.trim().split("\n").filter((line) => !/^(PWD|SHLVL|_)=/.test(line));
  assert.deepEqual([env, lines.sort()], [{}, Object.entries(given).map((pair) => pair.join("=")).sort()]);
  assert.doesNotMatch((await t.cli(["run", "--", "true"], { env: given })).output, /noise|setlocale/);
});

test("ps tells a process's parent, group and mark, and leaves out a zombie", async (t) => {
  const run = launch(t, ["sh", "-c", "sleep 0.1 & echo $!; exec sleep 99"], { env: { MARK: t.dir } });
  const marked = () => fromPs(`MARK=${t.dir}`).filter(({ isMarked }) => isMarked);
  await until(() => run.stdout && fromPs("").every(({ pid }) => pid !== Number(run.stdout)));
  const { pid } = run.child;
  assert.deepEqual(marked(), [{ pid, owners: [process.pid, pid], isMarked: true, ticks: 0 }]);
}, { needs: ["ps"] });

test("lines are for PowerShell on Windows, but in Git Bash", () => {
  const words = ["C:\\Program Files\\node.exe", "--test", "it's > a", "--", "pytest", "-k", "a"];
  const [powerShell, gitBash] = [usersShell("win32", {}), usersShell("win32", { MSYSTEM: "MINGW64" })];
  assert.deepEqual([powerShell.line(words), powerShell.cd("C:\\[a]"), powerShell.export("NO_PROXY", "a,b")], [
    "& 'C:\\Program Files\\node.exe' --test 'it''s > a' '--' pytest -k a",
    "cd -LiteralPath 'C:\\[a]'",
    "${env:NO_PROXY} = 'a,b'",
  ]);
  assert.equal(
    powerShell.line(["node", 'says "a"']),
    `& { $PSNativeCommandArgumentPassing = 'Legacy'; & node '"says ""a"""' }`,
  );
  assert.deepEqual([powerShell, gitBash].map((shell) => shell.running("a")[0]), ["powershell.exe", "sh"]);
  assert.equal(gitBash, usersShell("darwin", {}));
});

for (const [program, platform] of [["sh", "darwin"], ["pwsh", "win32"]]) {
  if (!isInstalled(program)) continue;
  test(`${program} reads its lines as they were meant`, async (t) => {
    const [shell, folder, value] = [usersShell(platform, {}), `${t.dir}/it's [a] $b`, `"a" $b 'c'`];
    mkdirSync(folder);
    const show = t.file("show.js", `console.log(JSON.stringify([Deno.cwd(), Deno.env.get("A"), ...Deno.args]))`);
    const lists = [WORDS, [...WORDS, ...MANGLED]];
    const lines = lists.map((words) => shell.line([Deno.execPath(), "run", "-A", "--no-config", show, ...words]));
    const script = t.file("lines.ps1", [shell.cd(folder), shell.export("A", value), ...lines].join("; "));
    const run = await launch(t, [program, script]).exited;
    assert.equal(run.output, lists.map((words) => `${JSON.stringify([folder, value, ...words])}\n`).join(""));
  });
}

test("on Windows, curl and git take the bundle from their settings, and keep the user's own", async (t) => {
  const ca = await createAuthority();
  const server = createServer(await (await signerOf(ca))(["127.0.0.1"]), (req, res) => res.end(req.headers.mine));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.defer(() => new Promise((resolve) => server.close(resolve)));
  t.file("_curlrc", 'header = "mine: kept"');
  const own = { USERPROFILE: t.dir, GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "a.b", GIT_CONFIG_VALUE_0: "kept" };
  const folder = `${t.dir}/a\\b c`;
  // As in a shell that has the variables of an earlier start.
  const [, files] = [1, 2].map(() => writeTrustFiles(folder, ca.cert, { ...own, CURL_HOME: folder }, "win32"));
  const all = interceptionVariables({ proxyUrl: "http://127.0.0.1:1", hosts: [], files }, own);
  const env = { ...own, ...Object.fromEntries(Object.entries(all).filter(([name]) => /^(CURL_H|GIT_C)/.test(name))) };
  const script = `curl -sS --noproxy '*' https://127.0.0.1:${server.address().port}; git config a.b; git config $0`;
  const { output } = await launch(t, ["sh", "-c", script, "http.schannelUseSSLCAInfo"], { env }).exited;
  assert.equal(output, "keptkept\ntrue\n");
  assert.equal(readFileSync(`${folder}/.curlrc`, "utf8").match(/^ssl-revoke-best-effort$/gm).length, 1);
  assert.equal(writeTrustFiles(t.dir, ca.cert, own, "darwin").curlHome, undefined);
}, { needs: ["curl", "git"] });

test("a busy port 5000 is put down to AirPlay, on macOS alone", () => {
  const says = (port, platform) => new ListenError({ code: "EADDRINUSE" }, "::1", port, "--port", platform).message;
  assert.match(says(5000, "darwin"), /AirPlay Receiver: turn it off.*--port/);
  assert.doesNotMatch(says(5001, "darwin") + says(5000, "linux"), /AirPlay/);
});
