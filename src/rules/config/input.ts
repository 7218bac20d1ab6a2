import type { Fault } from "../faults/fault.ts";
import type { BuiltInFault } from "../faults/list.ts";
import type { GrpcStatusName } from "../../base/shared/grpc_status.ts";
import type { Config } from "./schema.ts";
import type { When } from "../conditions/list.ts";

/** A value as people may type it: options left out, numbers with units, one item for a list. */
type Typed<T> = T extends number ? number | string
  : T extends (...args: never[]) => unknown ? T
  : T extends (infer Item)[] ? Typed<Item> | Typed<Item>[]
  : T extends object ? { [Key in keyof T]?: Typed<T[Key]> }
  : T extends GrpcStatusName ? T | number
  : T extends string ? (string extends T ? string | number : T)
  : T;

type OptionsOf<F> = F extends Fault<infer Options> ? Options : never;

/** A rule as a program writes it. Keys that are not listed are for registered faults. */
export type RuleInput =
  | string
  | (
    & { name?: string; when?: Typed<When>; enabled?: boolean }
    & { [F in BuiltInFault as F["name"]]?: Typed<OptionsOf<F>> | number | string | null }
    & Record<string, unknown>
  );

/** A config as a program writes it. It is validated like any other. */
export interface ConfigInput extends Typed<Omit<Config, "global" | "routes" | "sweep">> {
  global?: readonly RuleInput[];
  routes?: Record<string, readonly RuleInput[]>;
  sweep?: { faults?: Record<string, RuleInput> };
}
