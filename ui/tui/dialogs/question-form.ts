import type { Answer, Confirmation, Display, PermissionQuestion, Question } from '../../../src/index.ts';
import { plural } from '../../text/format.ts';
import { reveal, sanitizeLine } from '../../text/sanitize.ts';
import type { AnswerOption } from './answers.tsx';

/** A plan has a screen of its own. */
export type BoxedQuestion = Exclude<Question, { kind: 'plan' }>;

/** What a question's dialog says and offers. */
export interface Form {
  title: string;
  corner?: string;
  subject?: Display;
  cautions?: readonly string[];
  reason?: string;
  options: AnswerOption[];
  /** What Esc means. */
  escape: string;
  /** The answer that is typed out, where there is one. */
  written?: { placeholder: string; answer(text: string): Answer | undefined };
}

export interface FormActions {
  answer(answer: Answer): void;
  /** Opens the field for a written answer. */
  write(): void;
  /** Says yes and switches to `edits`, where that is on offer. */
  allEdits?: { key: string; pick(): void };
  /** The files that the user has left out of a confirmation. */
  leftOut?: string[];
}

function refusal(feedback: string): Answer {
  return feedback ? { choice: 'no', feedback } : { choice: 'no' };
}

function permissionForm(question: PermissionQuestion, { answer, write, allEdits }: FormActions): Form {
  const { title, position, preview, subject, cautions, reason } = question;
  const rules = question.rules
    .map((rule) => reveal(rule.replace(/^(?:bash|edit|fetch)\((.*)\)$/s, '$1')).replaceAll('\n', '␊'))
    .join(', ');
  const everyAttempt: AnswerOption = {
    key: 'r',
    label: 'Yes, to every attempt that asks just this',
    short: 'Every attempt',
    pick: (): void => answer({ choice: 'yes', everyAttempt: true }),
  };
  const remembering: AnswerOption[] = [
    {
      key: 's',
      label: `Yes, for this session: ${rules}`,
      short: `Session: ${rules}`,
      pick: (): void => answer({ choice: 'yes', remember: 'session' }),
    },
    {
      key: 'a',
      label: `Always in this project: ${rules}`,
      short: `Always: ${rules}`,
      pick: (): void => answer({ choice: 'yes', remember: 'project' }),
    },
  ];
  return {
    title,
    corner: position && position.total > 1 ? `${position.index} of ${position.total}` : '',
    subject: preview ?? { kind: 'output', text: subject || question.tool },
    cautions,
    // That manual mode asks about edits needs no saying, but that a sub-agent is asking does.
    reason: allEdits && rules && !question.callId.includes('/') ? undefined : reason,
    options: [
      { key: 'y', label: 'Yes, once', short: 'Yes', pick: (): void => answer({ choice: 'yes' }) },
      ...(question.attempt ? [everyAttempt] : []),
      ...(allEdits ? [{ ...allEdits, label: 'Yes, and accept all edits from now on', short: 'All edits' }] : []),
      ...(rules ? remembering : []),
      { key: 'n', label: 'No', startsRow: true, pick: (): void => answer({ choice: 'no' }) },
      { key: 't', label: 'No, and tell Cairn what to do instead', short: 'No, say why', pick: write },
    ],
    escape: 'no',
    written: { placeholder: 'What should Cairn do instead?', answer: refusal },
  };
}

function openForm(question: string, choices: readonly string[], { answer, write }: FormActions): Form {
  const options = choices.map((text, at) => ({
    key: at < 9 ? String(at + 1) : '',
    label: sanitizeLine(text),
    pick: (): void => answer({ choice: 'reply', text }),
  }));
  return {
    title: 'Cairn has a question',
    subject: { kind: 'markdown', text: question },
    options:
      options.length > 0 ? [...options, { key: '', label: 'Something else: type your answer', pick: write }] : [],
    escape: 'skip',
    written: {
      placeholder: 'Your answer',
      answer: (text: string): Answer | undefined => (text ? { choice: 'reply', text } : undefined),
    },
  };
}

function confirmForm(question: Confirmation, { answer, leftOut = [] }: FormActions): Form {
  const { title, preview, reason, setApart = [], variants = [] } = question;
  const yes = (leaveOut: string[], variant?: string): void =>
    answer({ choice: 'yes', ...(leaveOut.length > 0 && { leaveOut }), ...(variant && { variant }) });
  const ways = variants.map(({ key, label }) => ({ key, label, pick: (): void => yes(leftOut, key) }));
  const [usual = { key: 'y', label: 'Yes', pick: (): void => yes(leftOut) }, ...others] = ways;
  const apart = setApart.length > 1 ? `the ${setApart.length} files set apart` : sanitizeLine(setApart[0] ?? '');
  const keeping = { key: 'k', label: `Yes, but keep ${apart}`, pick: (): void => yes(setApart) };
  const files = preview?.kind === 'diff' ? preview.files.filter(({ path }) => !leftOut.includes(path)) : [];
  const deleted = files.filter(({ status }) => status === 'deleted').length;
  return {
    title,
    corner: files.length > 1 ? `${plural(files.length, 'file')}${deleted > 0 ? `, ${deleted} to delete` : ''}` : '',
    subject: preview,
    reason,
    options: [
      usual,
      ...(apart ? [keeping] : []),
      ...others,
      { key: 'n', label: 'No', pick: (): void => answer({ choice: 'no' }) },
    ],
    escape: 'no',
  };
}

export function formOf(question: BoxedQuestion, actions: FormActions): Form {
  switch (question.kind) {
    case 'permission':
      return permissionForm(question, actions);
    case 'question':
      return openForm(question.question, question.options, actions);
    case 'confirm':
      return confirmForm(question, actions);
  }
}
