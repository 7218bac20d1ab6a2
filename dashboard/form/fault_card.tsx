import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Catalog } from "../../src/base/api.ts";
import type { Problem } from "../config/issues.ts";
import { objectForm, underOwnNames } from "../config/schema.ts";
import { isValues, sameValue } from "../config/values.ts";
import { Button } from "../parts/button.tsx";
import { inWords } from "../parts/format.ts";
import { Hint } from "./field.tsx";
import { Options } from "./options.tsx";

export type Fault = Catalog["faults"][number];

interface Props {
  name: string;
  /** None if the proxy has no such fault. */
  fault?: Fault;
  value: unknown;
  problems: Problem[];
  onChange(options: unknown): void;
  onRemove(): void;
  /** None for the first. */
  onMoveUp?(): void;
}

function exampleOf({ schema, example }: Fault): unknown {
  return underOwnNames(schema, example ?? {});
}

/** A new fault starts with what it cannot do without. The rest of its example would do things that nobody asked for. */
export function firstOptions(fault: Fault): unknown {
  const [example, form] = [exampleOf(fault), objectForm(fault.schema)];
  if (!form || !isValues(example)) return example;
  return Object.fromEntries(Object.entries(example).filter(([key]) => form.required?.includes(key)));
}

/** One fault of the rule in the form. */
export function FaultCard({ name, fault, value, problems, onChange, onRemove, onMoveUp }: Props): VNode {
  // Fields hold their own text, so they are made anew for the example's.
  const [fillings, setFillings] = useState(0);
  const offersExample = fault && sameValue(value, firstOptions(fault)) && !sameValue(value, exampleOf(fault));
  const fill = (): void => {
    onChange(exampleOf(fault!));
    setFillings(fillings + 1);
  };
  return (
    <section class="card fault" aria-label={inWords(name)}>
      <div class="fault-head">
        <div>
          <h3>{inWords(name)}</h3>
          <Hint text={fault?.description} />
        </div>
        <div class="actions tight">
          {onMoveUp && <Button icon="up" look="quiet" label={`Run ${inWords(name)} earlier`} onClick={onMoveUp} />}
          <Button icon="trash" look="quiet" label={`Remove ${inWords(name)}`} onClick={onRemove} />
        </div>
      </div>
      <Options key={fillings} schema={fault?.schema ?? {}} {...{ value, problems, onChange }} />
      {offersExample && <button type="button" class="link example" onClick={fill}>Fill in an example</button>}
    </section>
  );
}
