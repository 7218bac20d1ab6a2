import type { VNode } from "preact";
import type { Issue } from "../state/api.ts";

export function IssueList({ issues, onPick }: { issues: Issue[]; onPick?(issue: Issue): void }): VNode {
  return (
    <ul class="issues" aria-label="Problems">
      {issues.map((issue, i) => (
        <li key={i}>
          {issue.line && onPick && (
            <button type="button" class="link" onClick={() => onPick(issue)}>Line {issue.line}</button>
          )}
          <span>
            {issue.path && <code>{issue.path}:</code>} {issue.message}
          </span>
        </li>
      ))}
    </ul>
  );
}
