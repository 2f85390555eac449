import { Box } from 'ink';
import { type ReactNode, useMemo, useState } from 'react';
import { useStore } from 'zustand';
import { type Answer, CairnError } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { FullScreen } from '../components/full-screen.tsx';
import { Label } from '../components/label.tsx';
import { Rule } from '../components/rule.tsx';
import { Composer, type ComposerServices } from '../composer/composer.tsx';
import { createDraft } from '../composer/draft.ts';
import { type AnswerOption, Answers, layOutAnswers, useAnswers } from '../dialogs/answers.tsx';
import { useHighlighted } from '../hooks/highlighted.ts';
import { isCancel, keyOf, stepOf, useInputEvents } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { exactly, useScroll } from '../hooks/scroll.ts';
import { planLines } from './plan-lines.ts';

export interface PlanReaderProps {
  plan: string;
  /** The version that was sent back, if this one revises it. */
  earlier?: string;
  /** It takes exactly this many rows. */
  height: number;
  /** From `useTypingGuard`: the plan shows, but no answer is taken. */
  waiting: boolean;
  composer: ComposerServices;
  onAnswer(answer: Answer): void;
}

/** The heading, its rule, and the rule above the answers. */
const CHROME = 3;
/** The composer's share of the screen, with room for a menu of files. */
const FEEDBACK_SHARE = 0.25;

/** A plan on the whole screen, to approve, edit, or send back with feedback. */
export function PlanReader({
  plan: proposed,
  earlier,
  height,
  waiting,
  composer,
  onAnswer,
}: PlanReaderProps): ReactNode {
  const { theme, keymap, columns, editExternally } = useScreen();
  const [plan, setPlan] = useState(proposed);
  const [writing, setWriting] = useState(false);
  const [marking, setMarking] = useState(true);
  const [draft] = useState(createDraft);
  const unsent = useStore(draft, (state) => !state.isEmpty());
  const edited = plan.trimEnd() !== proposed.trimEnd();
  const base = edited ? proposed : earlier;
  const width = columns - 2;
  const lines = useHighlighted(
    () => planLines(plan, marking ? base : undefined, width, theme),
    [plan, base, marking, width, theme],
  );

  const approve = (mode: 'edits' | 'manual'): void => onAnswer({ choice: 'approve', mode, ...(edited && { plan }) });
  const options: AnswerOption[] = [
    { key: 'y', label: 'Yes, accept edits', pick: () => approve('edits') },
    { key: 'm', label: 'Yes, keep asking', pick: () => approve('manual') },
    { key: 'e', label: 'Edit', pick: () => void editExternally(plan).then((text) => text.trim() && setPlan(text)) },
    { key: 'n', label: unsent ? 'Back to feedback' : 'Give feedback', pick: () => setWriting(true) },
  ];
  const answers = useAnswers(options, 0);
  const answerRows = layOutAnswers(options, answers.index, { width, maxHeight: options.length, compact: true });
  const footerRows = writing ? Math.max(2, Math.floor(height * FEEDBACK_SHARE)) : answerRows.length;
  const rows = Math.max(1, height - CHROME - footerRows);
  const scroll = useScroll(lines.length, rows, plan);

  const feedback = useMemo(
    (): ComposerServices => ({
      ...composer,
      draft,
      readImage: () => Promise.reject(new CairnError('Feedback on a plan is text. Name the image by its path.')),
      // What the user changed in their editor would otherwise be lost.
      onSubmit: ({ text }) =>
        onAnswer({ choice: 'no', feedback: edited ? `${text}\n\nI also edited the plan to read:\n\n${plan}` : text }),
      onRetract: undefined,
      onHelp: () => {},
    }),
    [composer, draft, plan, onAnswer],
  );

  function handle(event: InputEvent): boolean {
    const key = keyOf(event);
    if (isCancel(event, keymap)) {
      if (writing) setWriting(false);
      else onAnswer({ choice: 'no' });
    } else if (writing) return false;
    else if (stepOf(event)) scroll.to(scroll.top + stepOf(event));
    else if (key === 'home' || key === 'end') scroll.to(key === 'end' ? lines.length : 0);
    else if (key === 'tab') setMarking(!marking);
    else return answers.handle(event);
    return true;
  }
  useInputEvents((event) => scroll.handle(event) || (!waiting && handle(event)));

  const stop = keymap.label('stop');
  const reading = [
    scroll.hint && `↑↓ ${scroll.hint}`,
    base !== undefined && `tab ${marking ? 'hides' : 'marks'} changes`,
    `${stop} keep planning`,
  ];
  const hints = writing ? ['What should change?', `${keymap.label('send')} sends`, `${stop} back`] : reading;
  const heading = (
    <Label>
      <Label color="plan" bold>
        Carry out this plan?
      </Label>
      {base !== undefined && <Label color="muted"> · {edited ? 'edited by you' : 'revised'}</Label>}
    </Label>
  );
  const footer = (
    <Box flexDirection="column" flexShrink={0}>
      <Box marginX={1} flexDirection="column">
        <Rule color={waiting ? 'border' : 'plan'}>
          <Label color="muted">
            {waiting ? 'waiting for a pause in your typing' : hints.filter(Boolean).join(' · ')}
          </Label>
        </Rule>
      </Box>
      <Box height={footerRows} marginX={writing ? 0 : 1} flexDirection="column">
        {writing ? (
          <Composer {...feedback} maxHeight={footerRows} planning commands={[]} />
        ) : (
          <Answers rows={answerRows} selected={waiting ? undefined : answers.index} compact />
        )}
      </Box>
    </Box>
  );
  const page = exactly(rows, lines.slice(scroll.top, scroll.end));
  return (
    <FullScreen height={height} heading={heading} corner={scroll.position} hints={[]} footer={footer} page={page} />
  );
}
