// Suites to sweep: ten tests a file, each file with a call site and a mock server of its own. The client is correct, with a
// timeout of 1 s and three attempts, and it obeys Retry-After.
import { join } from "node:path";
import process from "node:process";
import { scratchFile } from "../servers/scratch.ts";

const TESTS_A_FILE = 10;

export interface Suite {
  command: string[];
  /** The files for one call site, by name. */
  files(site: string): Record<string, string>;
}

const times = (text: (i: number) => string): string =>
  Array.from({ length: TESTS_A_FILE }, (_, i) => text(i)).join("\n");

const nodeTest: Suite = {
  command: ["node", "--test"],
  files: (site) => ({
    [`${site}.mjs`]: `import { setTimeout as sleep } from "node:timers/promises";
export async function read(base, id) {
  for (let attempt = 1; ; attempt++) {
    let pauseMs = 100 * attempt;
    try {
      const response = await fetch(base + "/${site}/" + id, { signal: AbortSignal.timeout(1000) });
      const text = await response.text();
      if (response.ok) return JSON.parse(text);
      const after = response.headers.get("retry-after");
      pauseMs = after * 1000 || Date.parse(after) - Date.now() || pauseMs;
      throw new Error("the status is " + response.status);
    } catch (error) {
      if (attempt === 3) throw error;
    }
    await sleep(pauseMs);
  }
}
`,
    [`${site}.test.mjs`]: `import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { after, before, test } from "node:test";
import { read } from "./${site}.mjs";
const server = http.createServer((request, response) => response.end(JSON.stringify({ path: request.url })));
before(() => once(server.listen(0, "127.0.0.1"), "listening"));
after(() => server.close().closeAllConnections());
const base = () => "http://127.0.0.1:" + server.address().port;
${times((i) => `test("reads ${i}", async () => assert.equal((await read(base(), ${i})).path, "/${site}/${i}"));`)}
`,
  }),
};

const pytest: Suite = {
  command: [process.env.CHAOS_TEST_PYTHON ?? "python3", "-m", "pytest", "-q"],
  files: (site) => ({
    [`${site}.py`]: `import json, time
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from urllib.request import urlopen

def read(base, id):
    for attempt in (1, 2, 3):
        try:
            with urlopen(f"{base}/${site}/{id}", timeout=1) as response:
                return json.load(response)
        except (OSError, HTTPException) as error:
            if attempt == 3:
                raise
            after = getattr(error, "headers", {}).get("Retry-After", str(0.1 * attempt))
            time.sleep(parsedate_to_datetime(after).timestamp() - time.time() if "," in after else float(after))
`,
    [`test_${site}.py`]: `import json, threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
import pytest
from ${site} import read

class Mock(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.dumps({"path": self.path}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

@pytest.fixture(scope="module")
def base():
    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()

${times((i) => `def test_reads_${i}(base):\n    assert read(base, ${i})["path"] == "/${site}/${i}"\n`)}`,
  }),
};

export const SUITES: Record<string, Suite> = { "node:test": nodeTest, pytest };

/** Gives the project's folder. */
export function writeSuite({ files }: Suite, sites: number): string {
  const folder = scratchFile("suite");
  Deno.mkdirSync(folder);
  for (let i = 0; i < sites; i++) {
    const site = `things${String.fromCharCode(97 + i)}`;
    for (const [name, text] of Object.entries(files(site))) Deno.writeTextFileSync(join(folder, name), text);
  }
  return folder;
}
