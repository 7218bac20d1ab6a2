import type { ComponentChildren, VNode } from "preact";

interface Props {
  title: string;
  about: string;
  /** The page's main action. */
  children?: ComponentChildren;
}

export function PageHead({ title, about, children }: Props): VNode {
  return (
    <div class="page-head">
      <h2>{title}</h2>
      {children}
      <p class="muted">{about}</p>
    </div>
  );
}
