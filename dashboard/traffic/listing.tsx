import type { VNode } from "preact";

export function Listing({ title, lines }: { title?: string; lines: [name: string, value: string][] }): VNode {
  return (
    <>
      {title && <h3>{title}</h3>}
      {lines.length === 0 ? <p class="muted">None were sent.</p> : (
        <dl class="headers">
          {lines.map(([name, value], i) => (
            <div key={i}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}
