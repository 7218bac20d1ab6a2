// What stands between an exchange and its target: a recorder, stubs, a recording, and the guard on remote hosts.
import { MockAnswer } from "../../net/upstream/mock_answer.ts";
import { Player } from "../../rules/recording/player.ts";
import type { Recording } from "../../rules/recording/recording.ts";
import { draw } from "../../rules/rule_set/random.ts";
import type { Snapshot } from "../snapshot.ts";
import { noStub, notRecorded } from "../transports/dead_end.ts";
import type { Sender } from "../transports/in_place.ts";
import { recorded } from "../transports/recorded.ts";
import { replayed } from "../transports/replayed.ts";
import { stubbed, type StubSettings } from "../transports/stubbed.ts";
import type { Exchange } from "./exchange.ts";
import { TcpLink } from "../../net/tcp/link.ts";

/** Each version of each lane plays a recording from its start. */
const players = new WeakMap<Snapshot, Map<Recording, Player>>();

export function transportOf(exchange: Exchange): Sender {
  const { target, line, parts, request, delivery } = exchange;
  const { remote, tape, onGap } = parts;
  if (exchange.link instanceof TcpLink) return exchange.link.tcp.transportFor(exchange.link);
  const redirect = exchange.link.inbound?.redirect;
  if (redirect instanceof MockAnswer) return redirect;
  // A rule that has sent the request elsewhere has also taken it from its stubs.
  const { answers = [], isDeadEnd } = target === delivery.target ? delivery : {};
  let sender: Sender = isDeadEnd ? noStub(request) : line ?? parts.transports[target.transport];
  if (!isDeadEnd && remote?.covers(target)) {
    sender = remote.guarded(target, exchange, exchange.verdictRules, sender, onGap);
  }
  let isLast = isDeadEnd;
  for (let i = answers.length - 1; i >= 0; i--) {
    const { stubs, recording, isForOthers = false } = answers[i];
    const [next, goesNowhere] = [sender, isLast];
    if (recording && !isForOthers) {
      sender = replayed(
        playerOf(exchange.snapshot, recording),
        exchange,
        ({ call, why }, caller) => goesNowhere ? notRecorded(request, why(), onGap) : next.send(call, caller),
      );
      isLast = false;
    }
    if (stubs) sender = stubbed({ stubs, isForOthers, stateFor: stateOf(exchange, i) }, exchange, sender);
  }
  return tape ? recorded(tape, exchange, sender) : sender;
}

/** Whether its client was led here unasked, on its way to a host beyond this machine. */
export function isUnnamedRemote({ parts, target, delivery, link }: Exchange): boolean {
  return delivery.isIntercepted && delivery.service === null && !!parts.remote?.covers(target) &&
    !(link.inbound?.redirect instanceof MockAnswer);
}

function playerOf(snapshot: Snapshot, recording: Recording): Player {
  if (!players.has(snapshot)) players.set(snapshot, new Map());
  const own = players.get(snapshot)!;
  if (!own.has(recording)) own.set(recording, new Player(recording));
  return own.get(recording)!;
}

/** Counts are the lane's, also for the stubs that it has from the default rules. */
function stateOf(exchange: Exchange, layer: number): StubSettings["stateFor"] {
  const { snapshot: { counters, random }, request, parts } = exchange;
  const now = (): number => parts.now();
  return (name) => ({
    now,
    random: () => draw(exchange.seed ??= random.forRequest(request.method, request.url, request.addressee), name, 0),
    async count(options = {}) {
      const count = await counters.increment(`${name} ${layer}`, options, now());
      if (count.local) exchange.countedLocally = true;
      return count;
    },
  });
}
