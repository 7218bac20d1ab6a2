// Loaded on demand: CodeMirror is larger than all the rest of the page.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState, type Text } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Issue } from "../state/api.ts";

export interface Editor {
  setText(text: string): void;
  showIssues(issues: Issue[]): void;
  goTo(issue: Issue): void;
  destroy(): void;
}

export interface EditorEvents {
  onChange(text: string): void;
  onSave(): void;
}

const fromOutside = Annotation.define<true>();

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.labelName, tags.typeName, tags.keyword, tags.meta], color: "var(--warn)" },
  { tag: tags.punctuation, color: "var(--muted)" },
]);

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "13px", backgroundColor: "var(--surface)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { padding: "10px 0" },
  ".cm-cursor": { borderLeftColor: "var(--text)" },
  ".cm-gutters": { backgroundColor: "var(--page)", color: "var(--muted)", borderColor: "var(--line)" },
  ".cm-activeLine": { backgroundColor: "transparent" },
  "&.cm-focused .cm-activeLine": { backgroundColor: "#8888aa14" },
  ".cm-selectionBackground": { background: "var(--selection) !important" },
  ".cm-tooltip": { backgroundColor: "var(--surface)", borderColor: "var(--edge)", maxWidth: "min(600px, 90vw)" },
  ".cm-lintRange-error": { backgroundColor: "var(--bad-soft)" },
});

export function createEditor(host: HTMLElement, text: string, { onChange, onSave }: EditorEvents): Editor {
  // In a shadow root CodeMirror adopts its style sheets, so the page's policy need not allow inline styles.
  const root = host.attachShadow({ mode: "open" });
  const save = (): boolean => (onSave(), true);
  const undoHistory = new Compartment();
  const view = new EditorView({
    parent: root,
    root,
    state: EditorState.create({
      doc: text,
      extensions: [
        lineNumbers(),
        lintGutter(),
        undoHistory.of(history()),
        drawSelection(),
        highlightActiveLine(),
        indentOnInput(),
        bracketMatching(),
        yaml(),
        syntaxHighlighting(colours),
        theme,
        EditorView.lineWrapping,
        // Tab is left alone, so that the keyboard can leave the editor.
        keymap.of([{ key: "Mod-s", run: save }, { key: "Mod-Enter", run: save }, ...defaultKeymap, ...historyKeymap]),
        EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
        EditorView.contentAttributes.of({ "aria-label": "Config as YAML", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((change) => change.annotation(fromOutside))) {
            onChange(state.doc.toString());
          }
        }),
      ],
    }),
  });
  return {
    setText(next) {
      const { doc } = view.state;
      if (view.state.toText(next).eq(doc)) return;
      // Undoing what was typed in another text would scatter it over this one, so the history begins again.
      view.dispatch({
        changes: { from: 0, to: doc.length, insert: next },
        annotations: fromOutside.of(true),
        effects: undoHistory.reconfigure([]),
      });
      view.dispatch({ effects: undoHistory.reconfigure(history()) });
    },
    showIssues(issues) {
      const marks = issues.filter(({ line }) => line).map((issue): Diagnostic => (
        { ...rangeOf(view.state.doc, issue), severity: "error", message: issue.message }
      ));
      view.dispatch(setDiagnostics(view.state, marks));
    },
    goTo(issue) {
      view.dispatch({ selection: { anchor: rangeOf(view.state.doc, issue).from }, scrollIntoView: true });
      view.focus();
    },
    destroy: () => view.destroy(),
  };
}

/** Left to itself, Chrome copies the selection's look into an inline style, which the page's policy refuses. */
function typeOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

/** An issue has a start only, so its mark runs to the end of that key and value. */
function rangeOf(doc: Text, { line = 1, column = 1 }: Issue): { from: number; to: number } {
  const { from, text } = doc.line(Math.min(line, doc.lines));
  const start = Math.min(column - 1, Math.max(0, text.length - 1));
  return { from: from + start, to: from + start + /^.?[^,}#]*/.exec(text.slice(start))![0].trimEnd().length };
}
