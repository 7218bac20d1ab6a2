import type { Draft } from "../../rules/config/read.ts";
import { parseTarget } from "../../net/http/target.ts";
import { compileAnswers } from "../../rules/rule_set/answers.ts";
import { compile } from "../../rules/rule_set/compile.ts";
import { SeededRandom } from "../../rules/rule_set/random.ts";
import { Services } from "../../rules/rule_set/services.ts";
import { Tallies } from "../../rules/rule_set/tallies.ts";
import { compileUpstream } from "../../rules/rule_set/upstream.ts";
import { compileVerdict } from "../../rules/rule_set/verdict_rules.ts";
import { type Snapshot, type VersionInfo, windowsStartOf } from "../snapshot.ts";
import type { Store } from "../store/store.ts";
import type { Tracers } from "../telemetry/tracers.ts";

/** A snapshot that lacks only its log, which it gets when it is swapped in. */
export type Built = Omit<Snapshot, "log">;

/** Builds a version, which evaluates its scripts. Throws `ConfigError` if a fault cannot be built. */
export async function build(
  info: VersionInfo,
  { config, text }: Draft,
  { store, tracers }: { store: Store; tracers: Tracers },
): Promise<Built> {
  const since = windowsStartOf(info);
  const ruleSet = compile(config, since);
  return {
    info,
    config,
    text,
    ruleSet,
    target: config.target === undefined ? undefined : parseTarget(config.target),
    upstream: compileUpstream(config.upstream, ["upstream"]),
    answers: compileAnswers(config, [], since),
    services: new Services(config.services, since),
    tracer: config.otel && await tracers.for(config.otel),
    verdictRules: config.verdict && compileVerdict(config.verdict),
    counters: store.counters(info),
    random: new SeededRandom(info.seed),
    tallies: new Tallies(ruleSet.rules.length),
  };
}
