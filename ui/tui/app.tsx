import { Box } from 'ink';
import { type ReactNode, useMemo, useRef } from 'react';
import { useStore } from 'zustand';
import { messageOf } from '../../src/protocol/errors.ts';
import { sanitizeLine } from '../text/sanitize.ts';
import { truncate } from '../text/width.ts';
import type { Actions } from './state/actions.ts';
import type { Controller } from './state/controller.ts';
import type { TerminalIntegration } from './state/terminal-integration.ts';
import { QuestionDialog } from './dialogs/question-dialog.tsx';
import { useTypingGuard } from './hooks/typing-guard.ts';
import { Lines } from './components/lines.tsx';
import { OpenDialog } from './dialogs/registry.tsx';
import { PromptArea } from './composer/prompt-area.tsx';
import { InputContext, type InputHandlers, type Screen, ScreenContext, useScreen } from './hooks/screen.ts';
import { statusLine } from './components/status-bar.tsx';
import { tooSmall } from './state/store.ts';

interface PanelProps {
  controller: Controller;
  actions: Actions;
  banner?: string;
  onDemo?(): void;
}

/** On a screen with room to spare, a question leaves this share of it to the conversation that led to it. */
const CONTEXT_SHARE = 0.2;
const SHORTEST_QUESTION = 16;

/** Everything that Ink draws. The transcript takes whatever height this leaves above it. */
export function Root(props: PanelProps & { integration: TerminalIntegration; handlers: InputHandlers }): ReactNode {
  const { controller, integration, handlers } = props;
  const state = useStore(controller.shown);
  const { theme, keymap, columns, rows } = state;
  const screen = useMemo((): Screen => {
    const editExternally = (text: string): Promise<string> =>
      integration.edit(text).catch((error: unknown) => {
        controller.notice(messageOf(error), 'warning');
        return text;
      });
    return { theme, keymap, columns, rows, editExternally };
  }, [theme, keymap, columns, rows, controller, integration]);
  // While the screen is too small nothing here is shown, and the last size that fitted stands.
  const fitted = useRef({ ...screen, columns: 80, rows: 24 });
  if (!tooSmall(state)) fitted.current = screen;
  return (
    <InputContext value={handlers}>
      <ScreenContext value={fitted.current}>
        <Panel {...props} />
      </ScreenContext>
    </InputContext>
  );
}

function Panel({ controller, actions, banner, onDemo }: PanelProps): ReactNode {
  const { theme, columns, rows } = useScreen();
  const { dialog, questions, status, hint } = useStore(controller.shown);
  const drafting = useStore(controller.draft, (draft) => !draft.isEmpty());
  // A question waits behind what the user has opened.
  const open = dialog ? undefined : questions[0];
  const waiting = useTypingGuard(open?.unprompted ? open.id : undefined);
  const note = hint ?? (dialog && questions.length > 0 ? 'A question is waiting behind this' : undefined);
  const footer = [
    ...(banner ? [truncate(theme.warning(sanitizeLine(banner)), columns - 2)] : []),
    statusLine(status, columns - 2, theme, note && sanitizeLine(note)),
  ];
  const height = rows - footer.length;
  const shape = dialog || (open && !drafting) ? 'hidden' : open ? 'line' : 'full';
  const spare = Math.max(0, Math.min(Math.floor(rows * CONTEXT_SHARE), height - SHORTEST_QUESTION));
  return (
    <Box flexDirection="column">
      {dialog && (
        <OpenDialog dialog={dialog} height={height} controller={controller} actions={actions} onDemo={onDemo} />
      )}
      {open && (
        <QuestionDialog
          key={open.id}
          question={open.question}
          maxHeight={height - spare - (drafting ? 1 : 0)}
          waiting={waiting}
          onAnswer={open.answer}
        />
      )}
      <PromptArea
        controller={controller}
        actions={actions}
        height={height}
        shape={shape}
        active={!dialog && (!open || waiting)}
      />
      <Lines lines={footer.map((line) => ` ${line}`)} />
    </Box>
  );
}
