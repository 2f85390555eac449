import { type ReactNode, useEffect, useReducer, useState } from 'react';
import { type Display, messageOf, type RaceEvent } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { renderDisplay } from '../../text/display.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { FULL_SCREEN_CHROME, FullScreen } from '../components/full-screen.tsx';
import { Label } from '../components/label.tsx';
import { Lines } from '../components/lines.tsx';
import { useHighlighted } from '../hooks/highlighted.ts';
import { isCancel, keyOf, stepOf, useInputEvents, wheelOf } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { useScroll, WHEEL_ROWS } from '../hooks/scroll.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { RaceServices } from './services.ts';

export type Page = 'steps' | 'diff';

interface AttemptViewerProps {
  race: RaceEvent;
  index: number;
  page: Page;
  height: number;
  services: RaceServices;
  onSelect(index: number): void;
  /** Undefined closes the viewer. */
  onPage(page: Page | undefined): void;
}

const REDRAW_MS = 100;

function useTranscript(services: RaceServices, id: string): Transcript | undefined {
  const [transcript, setTranscript] = useState<Transcript>();
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    let timer: NodeJS.Timeout | undefined;
    const watched = services.watch(id, () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        redraw();
      }, REDRAW_MS);
    });
    setTranscript(watched.transcript);
    return () => {
      clearTimeout(timer);
      watched.stop();
    };
  }, [services, id]);
  return transcript;
}

/** Read again whenever `version` changes. */
function useDiff(services: RaceServices, id: string, version: string | undefined): Display | undefined {
  const [read, setRead] = useState<{ id: string; display: Display }>();
  useEffect(() => {
    let wanted = version !== undefined;
    const show = (display: Display): unknown => wanted && setRead({ id, display });
    if (wanted)
      services.diff(id).then(
        (files) =>
          show(files.length > 0 ? { kind: 'diff', files } : { kind: 'output', text: 'It has changed nothing.' }),
        (error: unknown) => show({ kind: 'output', text: messageOf(error) }),
      );
    return () => {
      wanted = false;
    };
  }, [services, id, version]);
  return read?.id === id ? read.display : undefined;
}

/** One attempt's steps or its diff, with the others a key away. */
export function AttemptViewer({
  race,
  index,
  page,
  height,
  services,
  onSelect,
  onPage,
}: AttemptViewerProps): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const { attempts, winner, stage } = race;
  const { sessionId = '', model = '', doing = '', out } = attempts[index] ?? {};
  const rows = height - FULL_SCREEN_CHROME;
  const transcript = useTranscript(services, sessionId);
  const diff = useDiff(services, sessionId, page === 'diff' ? doing : undefined);
  const lines = useHighlighted(() => (diff ? renderDisplay(diff, columns - 2, theme) : []), [diff, columns, theme]);
  const scroll = useScroll(lines.length, rows, sessionId);
  const [expanded, toggle] = useReducer((was: boolean) => !was, false);
  const [, redraw] = useReducer((count: number) => count + 1, 0);

  function handle(event: InputEvent): boolean {
    const key = event.type === 'text' ? event.text : keyOf(event);
    const paging = keymap.is(event, 'scrollUp') ? 1 - rows : keymap.is(event, 'scrollDown') ? rows - 1 : 0;
    const step = stepOf(event) + wheelOf(event) * WHEEL_ROWS + paging;
    if (isCancel(event, keymap) || key === 'q') onPage(undefined);
    else if (key === 'tab' || keymap.is(event, 'attemptDiff')) onPage(page === 'diff' ? 'steps' : 'diff');
    else if (key === 'left' || key === 'right')
      onSelect((index + (key === 'left' ? attempts.length - 1 : 1)) % attempts.length);
    else if (keymap.is(event, 'applyAttempt') && stage === 'ended') services.apply(index + 1);
    else if (keymap.is(event, 'expand')) toggle();
    else if (step && page === 'diff') scroll.to(scroll.top + step);
    else if (step) {
      transcript?.scroll(step);
      redraw();
    } else return false;
    return true;
  }
  useInputEvents(handle);

  const steps = (): string[] =>
    transcript?.rows({ width: columns - 2, height: rows, theme, expanded, now: Date.now() }) ?? [];
  const heading = (
    <Label>
      <Label bold>{`${sessionId === winner ? '★ ' : ''}Attempt ${index + 1} of ${attempts.length}`}</Label>
      <Label color="muted">{` · ${sanitizeLine([model, out ?? doing].filter(Boolean).join(' · '))}`}</Label>
    </Label>
  );
  const hints = [
    '←→ attempt',
    `tab ${page === 'diff' ? 'steps' : 'diff'}`,
    stage === 'ended' && keymap.hint('applyAttempt', 'apply'),
    `${keymap.label('stop')} back`,
  ];
  return (
    <FullScreen
      height={height}
      heading={heading}
      corner={page}
      hints={hints}
      position={page === 'diff' ? scroll.position : ''}
    >
      <Lines lines={page === 'diff' ? lines.slice(scroll.top, scroll.end) : steps()} />
    </FullScreen>
  );
}
