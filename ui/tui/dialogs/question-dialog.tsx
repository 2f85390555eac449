import { Box } from 'ink';
import { type ReactNode, useMemo, useState } from 'react';
import type { Answer, Question } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { renderDisplay } from '../../text/display.ts';
import { reveal } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { widthOf } from '../../text/width.ts';
import { hang, wrap } from '../../text/wrap.ts';
import { DIALOG_CHROME, Dialog, innerWidth } from '../components/dialog.tsx';
import { Label } from '../components/label.tsx';
import { Lines } from '../components/lines.tsx';
import { TextField, useField } from '../components/text-field.tsx';
import { useHighlighted } from '../hooks/highlighted.ts';
import { isCancel, keyOf, useInputEvents } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { useScroll } from '../hooks/scroll.ts';
import { ANSWER_MARGINS, Answers, layOutAnswers, useAnswers } from './answers.tsx';
import { digitOf, renderFileDiffs, renderFileList } from './file-changes.ts';
import { type Form, formOf } from './question-form.ts';

export interface QuestionDialogProps {
  /** Give the dialog the question's id as its `key`, so that each question starts afresh. */
  question: Question;
  /** With the border. The dialog is shorter when it can be. */
  maxHeight: number;
  /** From `useTypingGuard`: the dialog shows, but takes no key. */
  waiting?: boolean;
  onAnswer(answer: Answer): void;
}

/** With fewer rows than this left for a subject that does not fit, the options go side by side. */
const COMFORTABLE_ROWS = 8;
const NONE: readonly string[] = [];

function subjectOf({ subject }: Form, width: number, theme: Theme, exact: boolean): string[] {
  if (subject?.kind !== 'command') return subject ? renderDisplay(subject, width, theme, { reveal: exact }) : [];
  // The rest of a wrapped line is indented, so that it is not taken for another command.
  const lines = renderDisplay(subject, Number.POSITIVE_INFINITY, theme, { reveal: exact });
  return lines.flatMap((line) => hang(wrap(line, width - 2), '', '  '));
}

function notesOf({ cautions = [], reason }: Form, width: number, theme: Theme): string[] {
  return [
    ...cautions.flatMap((caution) => hang(wrap(theme.warning(reveal(caution)), width - 2), theme.warning('! '))),
    ...(reason ? wrap(theme.muted(reveal(reason)), width) : []),
  ];
}

/** Asks for a permission, a plan's approval, an answer or a confirmation. */
export function QuestionDialog({ question, maxHeight, waiting = false, onAnswer }: QuestionDialogProps): ReactNode {
  const { theme, keymap, columns, editExternally } = useScreen();
  const [opened, setOpened] = useState(false);
  const [editedPlan, setEditedPlan] = useState<string>();
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const form = formOf(question, {
    leftOut,
    editedPlan,
    answer: onAnswer,
    write: () => setOpened(true),
    editPlan: (plan) => void editExternally(plan).then((text) => text.trim() && setEditedPlan(text)),
  });
  const width = innerWidth(columns);
  const room = Math.max(2, maxHeight - DIALOG_CHROME);
  const { preview, setApart = NONE } = question.kind === 'confirm' ? question : {};
  const files = preview?.kind === 'diff' ? preview.files : undefined;
  const details = useHighlighted(
    () => (files ? renderFileDiffs(files, width, theme) : subjectOf(form, width, theme, question.kind !== 'question')),
    [question, editedPlan, width, theme],
  );
  const subject = useMemo(
    () => (files ? renderFileList({ files, setApart, leftOut }, width, theme).concat(details) : details),
    [files, setApart, leftOut, details, width, theme],
  );
  const field = useField();
  // A confirmation starts on No, so that a second Enter after a command does not carry it out.
  const answers = useAnswers(form.options, question.kind === 'confirm' ? form.options.length - 1 : 0);
  const written = opened || form.options.length === 0 ? form.written : undefined;

  const notes = notesOf(form, width, theme);
  const cramped = room - notes.length - form.options.length <= Math.min(subject.length, COMFORTABLE_ROWS);
  const compact =
    cramped && form.options.every(({ key, label, short = label }) => key && widthOf(short) <= width - ANSWER_MARGINS);
  const answerRows = layOutAnswers(form.options, answers.index, {
    width,
    maxHeight: Math.max(1, room - Math.min(3, subject.length + notes.length)),
    compact,
  });
  // Notes stay in view under the subject, unless they would crowd it out; then they lead it.
  const above = room - (written ? 1 : answerRows.length);
  const pinned = notes.length + Math.min(subject.length, 2) <= above ? notes : [];
  const body = pinned === notes ? subject : [...notes, ...subject];
  const spare = above - pinned.length - Math.min(body.length, COMFORTABLE_ROWS);
  const gap = spare > 0 && body.length + pinned.length > 0 ? 1 : 0;
  const scroll = useScroll(body.length, above - pinned.length - gap, editedPlan);

  function handleWriting(event: InputEvent): boolean {
    if (keyOf(event) !== 'enter') return field.handle(event);
    const answer = written?.answer(field.text.trim());
    if (answer) onAnswer(answer);
    return true;
  }

  function handle(event: InputEvent): boolean {
    if (isCancel(event, keymap)) {
      if (opened) setOpened(false);
      else onAnswer({ choice: 'no' });
      return true;
    }
    if (written) return handleWriting(event);
    const toggled = event.type === 'text' && setApart.find((path) => digitOf(path, setApart) === event.text);
    if (toggled) {
      setLeftOut(leftOut.includes(toggled) ? leftOut.filter((path) => path !== toggled) : [...leftOut, toggled]);
      return true;
    }
    const isText =
      event.type === 'paste' || (event.type === 'text' && !form.options.some(({ key }) => key === event.text));
    if (question.kind !== 'question' || !isText) return answers.handle(event);
    field.set(field.text + event.text);
    setOpened(true);
    return true;
  }

  useInputEvents((event) => scroll.handle(event) || (!waiting && handle(event)));

  const cancel = `${keymap.label('stop')} ${opened ? 'back' : form.escape}`;
  return (
    <Dialog
      title={form.title}
      corner={form.corner}
      color={waiting ? 'border' : question.kind === 'plan' ? 'plan' : 'accent'}
      hints={waiting ? ['waiting for a pause in your typing'] : [written && 'enter send', scroll.hint, cancel]}
      position={scroll.position}
    >
      <Lines lines={[...body.slice(scroll.top, scroll.end), ...pinned]} />
      <Box flexDirection="column" marginTop={gap}>
        {written ? (
          <TextField
            field={field}
            label={<Label color="accent">›</Label>}
            placeholder={written.placeholder}
            focus={!waiting}
          />
        ) : (
          <Answers rows={answerRows} selected={waiting ? undefined : answers.index} compact={compact} />
        )}
      </Box>
    </Dialog>
  );
}
