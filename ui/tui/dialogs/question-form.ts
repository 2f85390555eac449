import type { Answer, Confirmation, Display, PermissionQuestion, Question } from '../../../src/index.ts';
import { plural } from '../../text/format.ts';
import { reveal, sanitizeLine } from '../../text/sanitize.ts';
import type { AnswerOption } from './answers.tsx';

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
  editPlan(plan: string): void;
  /** The plan as the user has edited it. */
  editedPlan?: string;
  /** The files that the user has left out of a confirmation. */
  leftOut?: string[];
}

function refusal(feedback: string): Answer {
  return feedback ? { choice: 'no', feedback } : { choice: 'no' };
}

function permissionForm(question: PermissionQuestion, { answer, write }: FormActions): Form {
  const { title, position, preview, subject, cautions, reason } = question;
  const rules = question.rules
    .map((rule) => reveal(rule.replace(/^bash\((.*)\)$/s, '$1')).replaceAll('\n', '␊'))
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
      label: 'Yes, for this session',
      short: 'This session',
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
    reason,
    options: [
      { key: 'y', label: 'Yes, once', short: 'Yes', pick: (): void => answer({ choice: 'yes' }) },
      ...(question.attempt ? [everyAttempt] : []),
      ...(rules ? remembering : []),
      { key: 'n', label: 'No', pick: (): void => answer({ choice: 'no' }) },
      { key: 't', label: 'No, and tell Cairn what to do instead', short: 'No, and say why', pick: write },
    ],
    escape: 'no',
    written: { placeholder: 'What should Cairn do instead?', answer: refusal },
  };
}

function planForm(proposed: string, { answer, write, editPlan, editedPlan = proposed }: FormActions): Form {
  const edited = editedPlan.trimEnd() !== proposed.trimEnd();
  const approve = (mode: 'edits' | 'manual'): void =>
    answer(edited ? { choice: 'approve', mode, plan: editedPlan } : { choice: 'approve', mode });
  return {
    title: 'Carry out this plan?',
    corner: edited ? 'edited' : '',
    subject: { kind: 'markdown', text: editedPlan },
    options: [
      { key: 'y', label: 'Approve, and accept edits', short: 'Yes, accept edits', pick: (): void => approve('edits') },
      { key: 'm', label: 'Approve, and keep asking', short: 'Yes, keep asking', pick: (): void => approve('manual') },
      { key: 'e', label: 'Edit it in $EDITOR', short: 'Edit', pick: (): void => editPlan(editedPlan) },
      { key: 'n', label: 'Keep planning, with feedback', short: 'Keep planning', pick: write },
    ],
    escape: 'keep planning',
    written: { placeholder: 'What should change?', answer: refusal },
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

export function formOf(question: Question, actions: FormActions): Form {
  switch (question.kind) {
    case 'permission':
      return permissionForm(question, actions);
    case 'plan':
      return planForm(question.plan, actions);
    case 'question':
      return openForm(question.question, question.options, actions);
    case 'confirm':
      return confirmForm(question, actions);
  }
}
