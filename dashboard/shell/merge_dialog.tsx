import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { printed } from "../config/document.ts";
import { merge, type Question, type Side } from "../config/merge.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Diff } from "../parts/diff.tsx";
import type { Draft } from "../state/draft.ts";

interface Props {
  title: string;
  /** What has happened. */
  note: string;
  mine: Draft;
  theirs: string;
  closeLabel: string;
  onClose(): void;
  onMerged(text: string): unknown;
}

const SIDES: Record<Side, string> = { mine: "Yours", theirs: "Running now" };

/** Joins an edit with what has happened to the rules since it began. */
export function MergeDialog({ title, note, mine, theirs, closeLabel, onClose, onMerged }: Props): VNode {
  const [answers, setAnswers] = useState<Record<string, Side>>({});
  const { questions, text, failure } = useMemo(() => merge(mine.base, mine.text, theirs, answers), [
    mine,
    theirs,
    answers,
  ]);
  const footer = (
    <>
      <Button onClick={onClose}>{closeLabel}</Button>
      <Button onClick={() => onMerged(mine.text)}>Use only mine</Button>
      <Button submit look="primary" off={text === undefined}>Merge both</Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} onSubmit={() => text !== undefined && onMerged(text)} footer={footer}>
      <p class="note warn">
        {note} {questions.length > 0 && "Both change the same thing, so the two cannot be merged until you choose."}
        {failure && `The two cannot be merged yet. ${failure.message}`}
      </p>
      {questions.map((question) => (
        <Choice
          key={question.id}
          question={question}
          answer={answers[question.id]}
          onAnswer={(side) => setAnswers({ ...answers, [question.id]: side })}
        />
      ))}
      <h3>What changed meanwhile</h3>
      <Diff from={mine.base} to={theirs} label="Their change" />
      <h3>Your change</h3>
      <Diff from={mine.base} to={mine.text} label="Your change" />
    </Dialog>
  );
}

function Choice(
  { question, answer, onAnswer }: { question: Question; answer?: Side; onAnswer(side: Side): void },
): VNode {
  return (
    <fieldset class="question">
      <legend>Which to keep: {question.about}</legend>
      {(Object.keys(SIDES) as Side[]).map((side) => (
        <label key={side} class="card">
          <input type="radio" name={question.id} checked={answer === side} onChange={() => onAnswer(side)} />
          <b>{SIDES[side]}</b>
          {question[side] === undefined ? <p class="muted">Deleted</p> : <code>{printed(question[side])}</code>}
        </label>
      ))}
    </fieldset>
  );
}
