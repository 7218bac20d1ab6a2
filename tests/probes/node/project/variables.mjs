// Prints who can see the proxy variables.
import { exec, execSync, spawnSync } from "node:child_process";
import process from "node:process";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import axios from "axios";
import { startHttp1 } from "./servers.mjs";

const ECHO = "echo $https_proxy $CHAOS_PROBE_HIDDEN";
const show = (who, value) => console.log(who, `${value}`.trim());

show("axios", (await axios(`${await startHttp1()}/axios`, { validateStatus: null })).status);
show("fetch", (await fetch(`${await startHttp1()}/fetch`)).status);
show("project", process.env.HTTPS_PROXY);
show("exec", (await promisify(exec)(ECHO)).stdout);
show("execSync", execSync(ECHO));
show("copy", spawnSync("sh", ["-c", ECHO], { env: { ...process.env } }).stdout);
show("own", execSync(ECHO, { env: { ...process.env, https_proxy: "mine" } }));
show("none", execSync(ECHO, { env: {} }));
const script = `require("worker_threads").parentPort.postMessage(require("child_process").execSync('${ECHO}') + "")`;
new Worker(script, { eval: true }).on("message", (text) => process.exit(show("thread", text)));
