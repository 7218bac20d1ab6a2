// A test command that runs in this process, and speaks for its own probe. Only its calls cross a socket.
import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { inspect } from "node:util";

const AsyncFunction = (async () => {}).constructor;
const shown = (side) => typeof side === "string" ? side : inspect(side);
const NEVER = new Promise(() => {});

/**
 * Gives a sweep's `start`. `program` may use what `scope` below holds. With a `test` in it, it is a test runner. A call is
 * seen by the probe if it says where it is made, as in `call("/a", { at: "app.js:3" })`, or comes from a test.
 */
export function memoryCommand(root, program, shared) {
  let runs = 0;
  return (command, { env, onOutput }) => {
    const plan = JSON.parse(readFileSync(env.CHAOS_PROBE));
    const [open, tests, hooks] = [new Set(), [], []];
    const run = { command, tests: [], isOver: false };
    shared.runs.push(run);
    shared.mostAtOnce = Math.max(shared.mostAtOnce, shared.runs.filter(({ isOver }) => !isOver).length);
    let exit, testFile;
    const exited = new Promise((resolve) => exit = resolve).then((code) => {
      run.isOver = true;
      for (const close of open) close();
      return code;
    });
    const emit = (type, fields) =>
      run.isOver || appendFileSync(plan.events, `${JSON.stringify({ type, pid: 1, ...fields })}\n`);
    const fileOf = (path) => {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      appendFileSync(join(root, path), "");
      return join(root, path);
    };
    const framesAt = (...sites) =>
      [...sites.flat(), testFile ? `${testFile}:1` : []].flat()
        .map((site) => ({ file: fileOf(site.split(":")[0]), line: Number(site.split(":")[1]) }));
    /** An error's `at` says where in the app it was thrown. */
    const described = ({ name: type, message, at = [], code, actual, expected }) => ({
      ...{ type, message, frames: framesAt(at), causes: [], isAssertion: code === "ERR_ASSERTION" },
      ...code === "ERR_ASSERTION" && { actual: shown(actual), expected: shown(expected) },
    });
    const alive = (promise) => promise.finally(() => run.isOver && NEVER);
    const sleep = (ms) =>
      new Promise((resolve) => {
        const timer = run.isOver || setTimeout(resolve, ms);
        open.add(() => clearTimeout(timer));
      });
    const print = (...words) => onOutput(new TextEncoder().encode(`${words.join(" ")}\n`));

    async function portFor({ hostname, port }) {
      const socket = net.connect(plan.routePort, "127.0.0.1");
      open.add(() => socket.destroy());
      socket.write(`${JSON.stringify({ host: hostname, port: Number(port || 80), tls: false })}\n`);
      const [answer] = await alive(once(socket, "data"));
      socket.destroy();
      return JSON.parse(answer).port ?? port;
    }

    async function fetch(
      address,
      { method = "GET", headers, body, at, page, timeoutMs = 1500, isLimitKnown = true } = {},
    ) {
      const url = new URL(address);
      const path = address.slice(url.origin.length);
      const frames = framesAt(at ?? []);
      const isProbed = frames.length > 0;
      if (isProbed) {
        emit("call", { method, url: address, frames, timeoutMs: isLimitKnown ? timeoutMs : undefined, ...page });
      }
      const port = isProbed ? await portFor(url) : url.port;
      // Any other host stands for one beyond this machine, and is never called.
      if (port === url.port && url.hostname !== "127.0.0.1") return new Response("{}");
      const all = { host: url.host, ...headers, ...body && { "content-length": body.length } };
      const request = http.request({ host: "127.0.0.1", port, path, method, headers: all, agent: false });
      const timer = timeoutMs && setTimeout(() => request.destroy(new Error("timed out")), timeoutMs);
      open.add(() => (clearTimeout(timer), request.destroy()));
      const answered = async () => {
        const [response] = await once(request.end(body).on("error", () => {}), "response");
        const whole = await text(response);
        return new Response(whole || null, { status: response.statusCode, headers: response.headers });
      };
      return await alive(answered().finally(() => clearTimeout(timer)));
    }

    const process = { env, exitCode: 0, exit: (code = process.exitCode) => (exit(code), NEVER) };
    const scope = {
      ...{ process, fetch, sleep, emit, assert, framesAt, described, shared, plan, console: { log: print } },
      /** How many times the command has run, this time included. */
      runs: ((number) => () => number)(++runs),
      /** Gives the body, or throws. A path alone is the proxy's target's. */
      async call(address, init) {
        const response = await fetch(address[0] === "/" ? env.CHAOS_URL + address : address, init);
        if (response.ok) return response.json();
        const after = response.headers.get("retry-after");
        const wait = after && (after * 1000 || Date.parse(after) - Date.now());
        throw Object.assign(new Error(`status ${response.status}`), { wait, status: response.status });
      },
      /** Makes three attempts, and obeys Retry-After. */
      async retry(act) {
        for (let n = 1;; n++) {
          try {
            return await act();
          } catch (error) {
            if (n === 3) throw error;
            await sleep(error.wait || 60);
          }
        }
      },
      post: (headers, at) => ({ method: "POST", body: "{}", headers, at }),
      test: (name, body, file = "app.test.js") => tests.push({ id: `${file} > ${name}`, body, file }),
      /** Runs a piece of the app, whose errors then come from this line. */
      inApp: (at, act) => Promise.try(act).catch((error) => Promise.reject(Object.assign(error, { at }))),
      beforeEach: (hook) => hooks.push(hook),
    };

    async function runTests() {
      const shortcut = shared.hasShortcut ? { argv: ["shortcut"], cwd: root, env } : undefined;
      emit("runner", { name: "memory", shortcut });
      const chosen = tests.filter(({ id }) => plan.tests?.some((one) => one.id === id) ?? true);
      for (const { id: test, body, file } of [...chosen, ...Array((plan.repeat ?? 1) - 1).fill(chosen.at(-1))]) {
        run.tests.push(test.split(" > ")[1]);
        emit("test-start", { test, file: fileOf(testFile = file) });
        try {
          for (const hook of hooks) await hook();
          emit("phase", { test, phase: "body" });
          await body();
          emit("phase", { test, phase: "teardown" });
          await shared.teardown?.(sleep);
          emit("test-end", { test, result: "passed" });
        } catch (error) {
          process.exitCode = 1;
          emit("test-end", { test, result: "failed", error: described(error) });
        }
      }
      emit("runner-end");
      if (shared.lingers?.(run)) await NEVER;
    }

    new AsyncFunction(...Object.keys(scope), "command", program)(...Object.values(scope), command)
      .then(() => tests.length > 0 && runTests())
      .then(() => exit(process.exitCode), (error) => (print(String(error)), exit(1)));
    return { exited, end: () => (exit(143), exited) };
  };
}
