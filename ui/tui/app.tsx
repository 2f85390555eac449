import { Box } from 'ink';
import { type ReactNode, useMemo, useRef } from 'react';
import { useStore } from 'zustand';
import { homeRelative } from '../text/format.ts';
import { sanitizeLine } from '../text/sanitize.ts';
import { Label } from './components/label.tsx';
import { StatusBar } from './components/status-bar.tsx';
import { PromptArea } from './composer/prompt-area.tsx';
import { QuestionDialog } from './dialogs/question-dialog.tsx';
import { OpenDialog } from './dialogs/registry.tsx';
import { InputContext, type InputHandlers } from './hooks/input.ts';
import { type Screen, ScreenContext, useScreen } from './hooks/screen.ts';
import { useTypingGuard } from './hooks/typing-guard.ts';
import { PlanReader } from './plan/plan-reader.tsx';
import { boardHeight, RaceBoard } from './race/race-board.tsx';
import { type ShownState, type ShownStore, tooSmall } from './state/screen-store.ts';
import type { Services } from './state/services.ts';

export interface AppViewProps {
  store: ShownStore;
  services: Services;
  handlers: InputHandlers;
  /** A label that stays on screen. */
  banner?: string;
}

/** On a screen with room to spare, a question leaves this share of it to the conversation that led to it. */
const CONTEXT_SHARE = 0.2;
const SHORTEST_QUESTION = 16;
const SHORTEST_BESIDE_RACE = 12;

/** Everything that Ink draws. The transcript takes whatever height this leaves above it. */
export function AppView({ store, services, handlers, banner }: AppViewProps): ReactNode {
  const state = useStore(store);
  const { theme, keymap, columns, rows } = state.screen;
  const { editExternally } = services;
  const screen = useMemo(
    (): Screen => ({ theme, keymap, columns, rows, editExternally }),
    [theme, keymap, columns, rows, editExternally],
  );
  // While the screen is too small nothing here is shown, and the last size that fitted stands.
  const fitted = useRef({ ...screen, columns: 80, rows: 24 });
  if (!tooSmall(state.screen)) fitted.current = screen;
  return (
    <InputContext value={handlers}>
      <ScreenContext value={fitted.current}>
        <Panel state={state} services={services} banner={banner} />
      </ScreenContext>
    </InputContext>
  );
}

function Panel({ state, services, banner }: { state: ShownState; services: Services; banner?: string }): ReactNode {
  const { columns, rows } = useScreen();
  const { dialog, hint, home, commands, unprompted, others } = state.screen;
  const { question, status, race } = state.session;
  const drafting = useStore(services.composer.draft, (draft) => !draft.isEmpty());
  // A question waits behind what the user has opened.
  const open = dialog ? undefined : question;
  const openKey = open && `${state.session.id} ${open.id}`;
  // The user may be typing as a question opens, unless it comes from a command that they have just sent.
  const waiting = useTypingGuard(
    unprompted || !open?.operationId || open.unseen || (race && race.stage !== 'ended') ? openKey : undefined,
  );
  const note = hint ?? (dialog && question ? 'A question is waiting behind this' : undefined);
  const height = rows - (banner ? 2 : 1);
  // The board gives way to a question that needs its rows, and to the one that it has led to itself.
  const board =
    race && !dialog && (!open || (race.stage !== 'ended' && height - boardHeight(race) >= SHORTEST_BESIDE_RACE));
  const shape = dialog || race || (open && !drafting) ? 'hidden' : open ? 'line' : 'full';
  const spare = Math.max(0, Math.min(Math.floor(rows * CONTEXT_SHARE), height - SHORTEST_QUESTION));
  return (
    <Box width={columns} flexDirection="column">
      {dialog && <OpenDialog request={dialog} height={height} {...services.dialogs} />}
      {race && (
        <Box flexDirection="column" display={board ? 'flex' : 'none'}>
          <RaceBoard
            key={state.session.id}
            race={race}
            services={services.race}
            height={height}
            active={!dialog && !open}
          />
        </Box>
      )}
      {open?.question.kind === 'plan' && (
        <PlanReader
          key={openKey}
          plan={open.question.plan}
          earlier={open.earlierPlan}
          height={height - (drafting ? 1 : 0)}
          waiting={waiting}
          composer={services.composer}
          onAnswer={(answer) => services.onAnswer(open, answer)}
        />
      )}
      {open && open.question.kind !== 'plan' && (
        <QuestionDialog
          key={openKey}
          question={open.question}
          maxHeight={height - (board ? boardHeight(race) : spare) - (drafting ? 1 : 0)}
          waiting={waiting}
          onAnswer={(answer) => services.onAnswer(open, answer)}
          onAcceptEdits={status.mode === 'manual' && !race ? services.onAcceptEdits : undefined}
        />
      )}
      <PromptArea
        state={state.session}
        commands={commands}
        services={services.composer}
        height={height}
        shape={shape}
        active={!dialog && !race && (!open || waiting)}
      />
      {banner && (
        <Box marginX={1}>
          <Label color="warning">{sanitizeLine(banner)}</Label>
        </Box>
      )}
      <StatusBar
        status={{ ...status, folder: homeRelative(status.folder, home) }}
        others={Object.values(others)}
        hint={note}
      />
    </Box>
  );
}
