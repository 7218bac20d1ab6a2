// Runs gofmt and go vet on the Go probe. Its files are parts of the standard library's packages, so vet needs the overlay.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { go } from "../src/run/probes/go.ts";
import { HOOKS } from "../src/run/probes/go/overlay/hooks.ts";

const cwd = fileURLToPath(new URL("../", import.meta.url));
const unformatted = execFileSync("gofmt", ["-l", "src/run/probes/go", "tests/probes/go"], { cwd, encoding: "utf8" });
if (unformatted) throw new Error(`run gofmt -w on:\n${unformatted}`);

const folder = mkdtempSync(join(tmpdir(), "chaos-edge-vet-"));
try {
  const root = join(cwd, "tests/probes/go/client");
  const variables = go({ folder, root, note: console.error }, process.env);
  const overlay = join(folder, "go/overlay.json");
  const { Replace } = JSON.parse(readFileSync(overlay, "utf8"));
  // The library's own tests would take most of the time.
  for (const source of new Set(Object.keys(Replace).map(dirname))) {
    for (const name of readdirSync(source)) if (name.endsWith("_test.go")) Replace[join(source, name)] = "";
  }
  writeFileSync(overlay, JSON.stringify({ Replace }));
  const packages = new Set(Object.keys(HOOKS).map(dirname));
  execFileSync("go", ["vet", ...packages], { cwd: root, env: { ...process.env, ...variables }, stdio: "inherit" });
} finally {
  rmSync(folder, { recursive: true });
}
