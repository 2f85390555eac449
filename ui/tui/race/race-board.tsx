import { Box } from 'ink';
import { type ReactNode, useState } from 'react';
import type { RaceEvent } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { formatCost } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { wrap } from '../../text/wrap.ts';
import { DIALOG_CHROME, Dialog, innerWidth } from '../components/dialog.tsx';
import { Lines } from '../components/lines.tsx';
import { Select } from '../components/select.tsx';
import { isCancel, useInputEvents } from '../hooks/input.ts';
import { useList } from '../hooks/list.ts';
import { useScreen } from '../hooks/screen.ts';
import { useSpinner } from '../hooks/spinner.ts';
import { AttemptRow, columnsFor, RaceHeader } from './attempt-row.tsx';
import { AttemptViewer, type Page } from './attempt-viewer.tsx';
import type { RaceServices } from './services.ts';

interface RaceBoardProps {
  race: RaceEvent;
  services: RaceServices;
  /** The most rows that it may take. */
  height: number;
  /** False while a question has the keys. */
  active: boolean;
}

/** The rows that the board takes beside a question. */
export const boardHeight = ({ attempts }: RaceEvent): number => attempts.length + 1 + DIALOG_CHROME;

/** A race's attempts side by side, while they run and once they are ranked. */
export function RaceBoard({ race, services, height, active }: RaceBoardProps): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const { attempts, stage, winner, verdict } = race;
  const ended = stage === 'ended';
  const spinner = useSpinner(!ended);
  const width = innerWidth(columns);
  const notes =
    verdict && active ? ['', ...wrap((winner ? theme.bold : theme.warning)(sanitizeLine(verdict)), width)] : [];
  const initial = Math.max(
    0,
    attempts.findIndex(({ sessionId }) => sessionId === winner),
  );
  const list = useList(attempts, Math.max(1, height - DIALOG_CHROME - 1 - notes.length), { resetOn: winner, initial });
  const [page, setPage] = useState<Page>();
  const { current } = list;

  function handle(event: InputEvent): boolean {
    if (!current) return false;
    if (keymap.is(event, 'openAttempt')) setPage('steps');
    else if (keymap.is(event, 'attemptDiff')) setPage('diff');
    else if (keymap.is(event, 'stopAttempt') && !ended) services.stop(current.sessionId);
    else if (keymap.is(event, 'applyAttempt') && ended) services.apply(list.index + 1);
    else if (ended && isCancel(event, keymap)) services.dismiss();
    else if (event.type === 'text' && attempts[Number(event.text) - 1]) list.select(Number(event.text) - 1);
    else return list.handle(event);
    return true;
  }
  useInputEvents(handle, { active: active && !page });

  if (page && active)
    return (
      <AttemptViewer
        race={race}
        index={list.index}
        page={page}
        height={height}
        services={services}
        onSelect={list.select}
        onPage={setPage}
      />
    );
  const layout = columnsFor(attempts, width);
  const hints = [
    keymap.hint('openAttempt', 'open'),
    keymap.hint('attemptDiff', 'diff'),
    ended ? keymap.hint('applyAttempt', 'apply') : keymap.hint('stopAttempt', 'stop'),
    keymap.hint('stop', ended ? 'close' : 'stop all'),
  ];
  return (
    <Dialog
      title={`Race · “${sanitizeLine(race.prompt)}”`}
      corner={[stage === 'grading' && 'ranking', race.cost !== undefined && formatCost(race.cost)]
        .filter(Boolean)
        .join(' · ')}
      color={ended && active ? 'accent' : 'border'}
      hints={active ? hints : []}
      position={list.position}
    >
      <RaceHeader columns={layout} />
      <Select list={list} pointer={active ? '›' : ' '}>
        {(attempt) => (
          <AttemptRow
            attempt={attempt}
            number={attempts.indexOf(attempt) + 1}
            wins={attempt.sessionId === winner}
            columns={layout}
            spinner={spinner}
          />
        )}
      </Select>
      <Box flexDirection="column">
        <Lines lines={notes} />
      </Box>
    </Dialog>
  );
}
