import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import type { ModelWindow } from '../../../src/index.ts';
import { DIALOG_CHROME, Dialog, innerWidth } from '../components/dialog.tsx';
import { Viewport } from '../components/viewport.tsx';
import { isCancel, useInputEvents } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { Answers, layOutAnswers, useAnswers } from './answers.tsx';
import { formatWindow } from './setup-choices.ts';

export const LEAN = 'lean';

export interface LeanOfferProps {
  window: ModelWindow;
  maxHeight: number;
  onAnswer(lean: boolean): void;
  onBack(): void;
}

/** Says that a model's window is small, and offers the profile that leaves most of it free. */
export function LeanOffer({ window, maxHeight, onAnswer, onBack }: LeanOfferProps): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const options = [
    { key: 'y', label: 'Use lean, and make it the default', pick: (): void => onAnswer(true) },
    { key: 'n', label: 'Keep the current profile', pick: (): void => onAnswer(false) },
  ];
  const answers = useAnswers(options, 0);
  useInputEvents((event) => {
    if (!isCancel(event, keymap)) return answers.handle(event);
    onBack();
    return true;
  });
  const room = maxHeight - DIALOG_CHROME - 1;
  const rows = layOutAnswers(options, answers.index, {
    width: innerWidth(columns),
    maxHeight: room - 1,
    compact: false,
  });
  return (
    <Dialog title={`A small ${formatWindow(window.tokens)}`} hints={[`${keymap.label('stop')} back`]}>
      <Viewport maxHeight={room - rows.length}>
        <Text>The lean profile has a shorter prompt and fewer tools, which leaves more room for your work.</Text>
        <Text color={theme.color('muted')}>{window.remedy}</Text>
      </Viewport>
      <Box marginTop={1} flexDirection="column">
        <Answers rows={rows} selected={answers.index} compact={false} />
      </Box>
    </Dialog>
  );
}
