// Runs gofmt and go vet on the Go probe. Its files belong to packages of the standard library, so vet needs the overlay.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import { PROBE_FILES } from "../src/run/probes/files.generated.ts";
import { go } from "../src/run/probes/go.ts";

const unformatted = execFileSync("gofmt", ["-l", "src/run/probes/go", "tests/probes/go"], { encoding: "utf8" });
if (unformatted) throw new Error(`run gofmt -w on:\n${unformatted}`);

const root = mkdtempSync(join(tmpdir(), "chaos-edge-vet-"));
try {
  writeFileSync(join(root, "go.mod"), "module empty\n");
  const variables = go({ folder: root, root, note: console.error }, process.env);
  if (!variables.GOFLAGS) throw new Error("the Go probe could not be installed");
  const files = Object.keys(PROBE_FILES).filter((path) => path.startsWith("go/"));
  const packages = new Set(files.map((path) => dirname(path).slice("go/".length)));
  const env = { ...process.env, ...variables };
  process.exitCode = spawnSync("go", ["vet", ...packages], { cwd: root, env, stdio: "inherit" }).status ?? 1;
} finally {
  rmSync(root, { recursive: true });
}
