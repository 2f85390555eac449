import { Box } from 'ink';
import { type ReactNode, useMemo, useState } from 'react';
import type { Answer, FileDiff } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { pathOf } from '../../text/diff.ts';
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
import { type BoxedQuestion, type Form, formOf } from './question-form.ts';

export interface QuestionDialogProps {
  /** Give the dialog the question's id as its `key`, so that each question starts afresh. */
  question: BoxedQuestion;
  /** With the border. The dialog is shorter when it can be. */
  maxHeight: number;
  /** From `useTypingGuard`: the dialog shows, but takes no key. */
  waiting?: boolean;
  onAnswer(answer: Answer): void;
  /** Switches to `edits`. Absent unless the mode is `manual`. */
  onAcceptEdits?(): void;
}

/** With fewer rows than this left for a subject that does not fit, the options go side by side. */
const COMFORTABLE_ROWS = 8;
/** The columns that the counts and "1 of 4" may take beside a title. */
const TITLE_EXTRAS = 24;
const NONE: readonly string[] = [];

function subjectOf({ subject }: Form, width: number, theme: Theme, exact: boolean): string[] {
  if (subject?.kind !== 'command') return subject ? renderDisplay(subject, width, theme, { reveal: exact }) : [];
  // The rest of a wrapped line is indented, so that it is not taken for another command.
  const lines = renderDisplay(subject, Number.POSITIVE_INFINITY, theme, { reveal: exact });
  return lines.flatMap((line) => hang(wrap(line, width - 2), '', '  '));
}

/** "Edit this file?" becomes "Edit src/cart.ts?", if the title then says all that the file's heading would. */
function namedInTitle(
  title: string,
  files: FileDiff[] | undefined,
  width: number,
): { title: string; file: FileDiff } | undefined {
  const [file, other] = files ?? [];
  if (!file || other || file.note || file.hunks.length === 0) return undefined;
  const named = title.replace(/this( file)?\?$/, () => `${pathOf(file, { reveal: true })}?`);
  return named !== title && widthOf(named) + TITLE_EXTRAS <= width ? { title: named, file } : undefined;
}

function Counts({ file: { added, removed, status } }: { file: FileDiff }): ReactNode {
  return (
    <>
      {' '}
      {added > 0 && <Label color="success"> +{added}</Label>}
      {removed > 0 && <Label color="error"> −{removed}</Label>}
      {status === 'added' && <Label color="muted"> new</Label>}
    </>
  );
}

function notesOf({ cautions = [], reason }: Form, width: number, theme: Theme): string[] {
  return [
    ...cautions.flatMap((caution) => hang(wrap(theme.warning(reveal(caution)), width - 2), theme.warning('! '))),
    ...(reason ? wrap(theme.muted(reveal(reason)), width) : []),
  ];
}

/** Asks for a permission, an answer or a confirmation. */
export function QuestionDialog({
  question,
  maxHeight,
  waiting = false,
  onAnswer,
  onAcceptEdits,
}: QuestionDialogProps): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const [opened, setOpened] = useState(false);
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const modeKey = keymap.label('cycleMode').replace('shift+', '⇧');
  const edits =
    question.kind === 'permission' && question.preview?.kind === 'diff' ? question.preview.files : undefined;
  const acceptEdits = (): void => {
    onAnswer({ choice: 'yes' });
    onAcceptEdits?.();
  };
  const allEdits = edits && onAcceptEdits && modeKey ? { key: modeKey, pick: acceptEdits } : undefined;
  const form = formOf(question, { leftOut, allEdits, answer: onAnswer, write: () => setOpened(true) });
  const width = innerWidth(columns);
  const room = Math.max(2, maxHeight - DIALOG_CHROME);
  const { preview, setApart = NONE } = question.kind === 'confirm' ? question : {};
  const files = preview?.kind === 'diff' ? preview.files : undefined;
  const named = namedInTitle(form.title, edits, width);
  const details = useHighlighted(() => {
    if (named) return renderFileDiffs([named.file], width, theme);
    return files ? renderFileDiffs(files, width, theme) : subjectOf(form, width, theme, question.kind !== 'question');
  }, [question, width, theme]);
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
  const brief = layOutAnswers(form.options, 0, { width, maxHeight: room, compact: true }).length <= 2;
  const compact =
    (cramped || (brief && question.kind === 'permission')) &&
    form.options.every(({ key, label, short = label }) => key && widthOf(short) <= width - ANSWER_MARGINS);
  const answerRows = layOutAnswers(form.options, answers.index, {
    width,
    maxHeight: Math.max(1, room - Math.min(3, subject.length + notes.length)),
    compact,
  });
  // Notes stay in view under the subject, unless they would crowd it out; then they lead it.
  const above = room - (written ? 1 : answerRows.length);
  const pinned = notes.length + Math.min(subject.length, 2) <= above ? notes : [];
  const body = pinned === notes ? subject : [...notes, ...subject];
  const spare = above - pinned.length - (compact ? body.length : Math.min(body.length, COMFORTABLE_ROWS));
  const gap = spare > 0 && body.length + pinned.length > 0 ? 1 : 0;
  const scroll = useScroll(body.length, above - pinned.length - gap);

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
    if (allEdits && keymap.is(event, 'cycleMode')) {
      allEdits.pick();
      return true;
    }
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
      title={named?.title ?? form.title}
      detail={named && <Counts file={named.file} />}
      corner={form.corner}
      color={waiting ? 'border' : 'accent'}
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
