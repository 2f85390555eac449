import { Box } from 'ink';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { type JobInfo, type JobView, messageOf, type SessionJobs } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { sanitize, sanitizeLine } from '../../text/sanitize.ts';
import type { ColorName } from '../../text/theme.ts';
import { truncate } from '../../text/width.ts';
import { hardWrap } from '../../text/wrap.ts';
import { FULL_SCREEN_CHROME, FullScreen } from '../components/full-screen.tsx';
import { Label } from '../components/label.tsx';
import { CARET, Lines } from '../components/lines.tsx';
import { Rule } from '../components/rule.tsx';
import { Select } from '../components/select.tsx';
import { isCancel, keyOf, useInputEvents } from '../hooks/input.ts';
import { useList } from '../hooks/list.ts';
import { useScreen } from '../hooks/screen.ts';
import { clamp } from '../hooks/scroll.ts';
import { useTail } from './tail.ts';
import { keysFor } from './terminal-keys.ts';

export interface JobsScreenProps {
  jobs(): SessionJobs;
  /** It takes exactly this many rows. */
  height: number;
  onClose(): void;
}

const REFRESH_MS = 100;
const MAX_LINES = 500;
const LIST_SHARE = 0.25;

const MARKS: Record<JobInfo['state'], [mark: string, color: ColorName]> = {
  running: ['●', 'accent'],
  done: ['✓', 'success'],
  failed: ['✗', 'error'],
  stopped: ['⊘', 'muted'],
};

function JobRow({ job: { id, command, state, exitCode, tty, keptAs } }: { job: JobInfo }): ReactNode {
  const [mark, color] = MARKS[state];
  const notes = [tty && 'terminal', keptAs && `kept as ${keptAs}`].filter(Boolean).join(' · ');
  return (
    <Box flexGrow={1} columnGap={1} paddingRight={1}>
      <Box flexShrink={0}>
        <Label color={color}>{`${mark} ${id}`}</Label>
      </Box>
      <Box flexGrow={1}>
        <Label>{sanitizeLine(command)}</Label>
      </Box>
      <Box flexShrink={0}>
        <Label color="muted">
          {notes && `${notes} · `}
          <Label color={color}>{exitCode ? `exit ${exitCode}` : state}</Label>
        </Label>
      </Box>
    </Box>
  );
}

/** A program's own screen keeps its rows; other output wraps. */
function linesOf({ text, cursorRow }: JobView, width: number): string[] {
  const lines = sanitize(text).split('\n').slice(-MAX_LINES);
  return cursorRow ? lines.map((line) => truncate(line, width)) : hardWrap(lines.join('\n'), width);
}

/** Draws again whenever `read` gives something new. It looks only while `live`. */
function useRefresh(read: () => unknown, live: boolean): void {
  const [, setSeen] = useState('');
  useEffect(() => {
    if (!live) return;
    const timer = setInterval(() => setSeen(JSON.stringify(read())), REFRESH_MS);
    return () => clearInterval(timer);
  });
}

/** The session's jobs, over the live output of one. */
export function JobsScreen({ jobs, height, onClose }: JobsScreenProps): ReactNode {
  const { keymap, columns, theme } = useScreen();
  const all = jobs().list();
  const listRows = clamp(Math.floor(height * LIST_SHARE), 1, all.length);
  const list = useList(all, listRows, { initial: useState(() => firstShown(all))[0] });
  const job = list.current;
  const view = job ? jobs().view(job.id) : { text: '' };
  const [typingInto, setTypingInto] = useState<string>();
  const [problem, setProblem] = useState('');
  const running = job?.state === 'running';
  const typing = typingInto !== undefined;
  useRefresh(
    () => [jobs().list(), job && jobs().view(job.id)],
    all.some(({ state }) => state === 'running'),
  );

  const { text, cursorRow } = view;
  const lines = useMemo(() => linesOf({ text, cursorRow }, columns - 2), [text, cursorRow, columns]);
  const rows = Math.max(1, height - FULL_SCREEN_CHROME - listRows - 1);
  const last = Math.max(0, lines.length - rows);
  const scroll = useTail(lines.length, rows, cursorRow ? clamp(cursorRow - rows, 0, last) : last, job?.id);

  function type(event: InputEvent, id: string): boolean {
    const keys = keysFor(event);
    // Once the job has ended, what is still being typed must not be taken for this screen's own keys.
    if (keyOf(event) === 'escape') setTypingInto(undefined);
    else if (keys === undefined) return scroll.handle(event);
    else jobs().type(id, keys);
    return true;
  }

  function browse(event: InputEvent): boolean {
    if (isCancel(event, keymap) || (event.type === 'text' && event.text === 'q')) onClose();
    else if (job && keymap.is(event, 'stopJob')) void jobs().stop(job.id);
    else if (job && keymap.is(event, 'typeIntoJob')) {
      if (running && job.tty) setTypingInto(job.id);
      else setProblem(running ? 'This job has no terminal to type into' : 'This job has ended');
    } else return list.handle(event) || scroll.handle(event);
    return true;
  }

  useInputEvents((event) => {
    setProblem('');
    try {
      return typing ? type(event, typingInto) : browse(event);
    } catch (error) {
      setProblem(messageOf(error));
      return true;
    }
  });

  const shown = text ? lines.slice(scroll.top, scroll.top + rows) : [theme.faint('No output')];
  const caret = typing && running && !cursorRow && scroll.top === last;
  const hints = typing
    ? ['esc stop typing', 'ctrl+] sends esc', 'keys are not stored']
    : [
        `${keymap.label('stop')} close`,
        all.length > 1 && '↑↓ job',
        running && `${keymap.label('stopJob')} stop`,
        running && job.tty && `${keymap.label('typeIntoJob')} type`,
        last > 0 && `${keymap.label('scrollUp')}/${keymap.label('scrollDown')} scroll`,
      ];
  const heading = (
    <Label>
      <Label bold>Jobs</Label>
      {typing && <Label color="accent"> · typing into job {typingInto}</Label>}
      {problem && <Label color="warning"> · {sanitizeLine(problem)}</Label>}
    </Label>
  );
  return (
    <FullScreen
      height={height}
      heading={heading}
      corner={list.position}
      hints={hints}
      position={last > 0 ? `${scroll.top + 1}–${scroll.top + rows} of ${lines.length}` : ''}
    >
      <Select list={list} height={listRows}>
        {(item) => <JobRow job={item} />}
      </Select>
      <Rule color={typing ? 'accent' : undefined} />
      <Lines lines={caret ? [...shown.slice(0, -1), `${truncate(shown.at(-1) ?? '', columns - 3)} ${CARET}`] : shown} />
    </FullScreen>
  );
}

/** The latest that is running, or else the latest. */
function firstShown(all: JobInfo[]): number {
  const running = all.findLastIndex(({ state }) => state === 'running');
  return running < 0 ? all.length - 1 : running;
}
