import { Box } from 'ink';
import { type ReactNode, useMemo, useRef } from 'react';
import { useStore } from 'zustand';
import { sanitizeLine } from '../text/sanitize.ts';
import { Label } from './components/label.tsx';
import { StatusBar } from './components/status-bar.tsx';
import { PromptArea } from './composer/prompt-area.tsx';
import { QuestionDialog } from './dialogs/question-dialog.tsx';
import { OpenDialog } from './dialogs/registry.tsx';
import { InputContext, type InputHandlers } from './hooks/input.ts';
import { type Screen, ScreenContext, useScreen } from './hooks/screen.ts';
import { useTypingGuard } from './hooks/typing-guard.ts';
import type { Services } from './state/services.ts';
import { type ScreenState, type Store, tooSmall } from './state/store.ts';

export interface AppViewProps {
  store: Store;
  services: Services;
  handlers: InputHandlers;
  /** A label that stays on screen. */
  banner?: string;
}

/** On a screen with room to spare, a question leaves this share of it to the conversation that led to it. */
const CONTEXT_SHARE = 0.2;
const SHORTEST_QUESTION = 16;

/** Everything that Ink draws. The transcript takes whatever height this leaves above it. */
export function AppView({ store, services, handlers, banner }: AppViewProps): ReactNode {
  const state = useStore(store);
  const { theme, keymap, columns, rows } = state;
  const { editExternally } = services;
  const screen = useMemo(
    (): Screen => ({ theme, keymap, columns, rows, editExternally }),
    [theme, keymap, columns, rows, editExternally],
  );
  // While the screen is too small nothing here is shown, and the last size that fitted stands.
  const fitted = useRef({ ...screen, columns: 80, rows: 24 });
  if (!tooSmall(state)) fitted.current = screen;
  return (
    <InputContext value={handlers}>
      <ScreenContext value={fitted.current}>
        <Panel state={state} services={services} banner={banner} />
      </ScreenContext>
    </InputContext>
  );
}

function Panel({ state, services, banner }: { state: ScreenState; services: Services; banner?: string }): ReactNode {
  const { columns, rows } = useScreen();
  const { dialog, questions, status, hint } = state;
  const drafting = useStore(services.composer.draft, (draft) => !draft.isEmpty());
  // A question waits behind what the user has opened.
  const open = dialog ? undefined : questions[0];
  const waiting = useTypingGuard(open?.unprompted ? open.id : undefined);
  const note = hint ?? (dialog && questions.length > 0 ? 'A question is waiting behind this' : undefined);
  const height = rows - (banner ? 2 : 1);
  const shape = dialog || (open && !drafting) ? 'hidden' : open ? 'line' : 'full';
  const spare = Math.max(0, Math.min(Math.floor(rows * CONTEXT_SHARE), height - SHORTEST_QUESTION));
  return (
    <Box width={columns} flexDirection="column">
      {dialog && <OpenDialog request={dialog} height={height} {...services.dialogs} />}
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
        state={state}
        services={services.composer}
        height={height}
        shape={shape}
        active={!dialog && (!open || waiting)}
      />
      {banner && (
        <Box marginX={1}>
          <Label color="warning">{sanitizeLine(banner)}</Label>
        </Box>
      )}
      <StatusBar status={status} hint={note} />
    </Box>
  );
}
