import { Box, Text } from 'ink';
import { type ReactNode, useState } from 'react';
import type { SessionInfo } from '../../../src/index.ts';
import { messageOf } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { plural } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { truncate } from '../../text/width.ts';
import { wrap } from '../../text/wrap.ts';
import { Dialog, innerWidth } from '../components/dialog.tsx';
import { FULL_SCREEN_CHROME, FullScreen } from '../components/full-screen.tsx';
import { Label } from '../components/label.tsx';
import { Lines } from '../components/lines.tsx';
import { Rule, SplitPane } from '../components/rule.tsx';
import { Select } from '../components/select.tsx';
import { type Field, TextField, useField } from '../components/text-field.tsx';
import { useHighlighted } from '../hooks/highlighted.ts';
import { isCancel, keyOf, useInputEvents } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { previewEntries } from '../transcript/preview.ts';
import type { DialogProps } from './dialog-props.ts';
import type { SessionCatalog } from './session-catalog.ts';
import { useSessionList } from './session-list.ts';
import { SessionSummary, titleOf } from './session-row.tsx';

/** A question about one session, asked under the list. */
interface Prompt {
  kind: 'rename' | 'delete' | 'fork';
  info: SessionInfo;
}

/** On a narrower screen the heading would leave no room for the search. */
const SCOPE_FROM_COLUMNS = 60;
const BESIDE_FROM_COLUMNS = 100;
const BELOW_FROM_ROWS = 14;
const PREVIEW_ENTRIES = 20;

function previewOf(sessions: SessionCatalog, id: string, width: number, height: number, theme: Theme): string[] {
  try {
    const standing = sessions.live(id)?.standing;
    const working = standing === 'running' || standing === 'waiting';
    return previewEntries(sessions.tail(id, PREVIEW_ENTRIES), sessions.toolInfo, width, height, theme, working);
  } catch (error) {
    return wrap(theme.warning(` This session cannot be read: ${sanitizeLine(messageOf(error))}`), width);
  }
}

function PromptDialog({ prompt: { kind, info }, title }: { prompt: Prompt; title: Field }): ReactNode {
  const { keymap, columns } = useScreen();
  const name = `"${truncate(titleOf(info), innerWidth(columns) - 32)}"`;
  const cancel = `${keymap.label('stop')} cancel`;
  switch (kind) {
    case 'rename':
      return (
        <Dialog title="Rename" hints={['enter save', cancel]}>
          <TextField field={title} placeholder="The new title" />
        </Dialog>
      );
    case 'delete':
      return (
        <Dialog title={`Delete ${name}?`} color="error" hints={['y delete', 'n keep']}>
          <Label>Its {plural(info.messageCount, 'message')} cannot be brought back.</Label>
        </Dialog>
      );
    case 'fork':
      return (
        <Dialog title="Work on a fork of it?" hints={['y fork', cancel]}>
          <Label>{name} is open in another Cairn.</Label>
        </Dialog>
      );
  }
}

/** Finds, resumes, renames and deletes sessions. */
export function SessionPicker({ sessions, height, onCommand, onClose }: DialogProps): ReactNode {
  const currentId = sessions.currentId();
  const { theme, keymap, columns } = useScreen();
  const search = useField();
  const title = useField();
  const [everywhere, setEverywhere] = useState(false);
  const [prompt, setPrompt] = useState<Prompt>();
  const [problem, setProblem] = useState('');
  const width = columns - 2;
  const complaint = problem ? wrap(theme.warning(`! ${sanitizeLine(problem)}`), width) : [];
  // A prompt is one row taller than the footer that it replaces.
  const rows = Math.max(1, height - FULL_SCREEN_CHROME - complaint.length - (prompt ? 1 : 0));
  const beside = columns >= BESIDE_FROM_COLUMNS;
  const below = !beside && rows >= BELOW_FROM_ROWS;
  const { list, position, failure, chosen, reload } = useSessionList(
    sessions,
    { text: search.text.trim(), everywhere },
    below ? rows >> 1 : rows,
  );
  const listWidth = beside ? Math.floor(width * 0.55) : width;
  const [previewWidth, previewHeight] = beside
    ? [width - listWidth - 3, rows]
    : [width, rows - list.visible.length - 1];
  const previewId = beside || below ? list.current?.info.id : undefined;
  const preview = useHighlighted(
    () => (previewId ? previewOf(sessions, previewId, previewWidth, previewHeight, theme) : []),
    [sessions, previewId, previewWidth, previewHeight, theme],
  );

  function resume(info: SessionInfo): void {
    if (info.id === currentId) onClose();
    else if (sessions.inUse(info.id)) setPrompt({ kind: 'fork', info });
    else onCommand(`/load ${info.id}`);
  }

  function confirm({ kind, info }: Prompt): void {
    if (kind === 'fork') {
      onClose();
      sessions.openFork(info.id);
    } else if (kind === 'delete') sessions.delete(info.id);
    else sessions.rename(info.id, title.text);
    setPrompt(undefined);
    reload();
  }

  function handlePrompt(event: InputEvent, open: Prompt): boolean {
    const letter = event.type === 'text' && open.kind !== 'rename' ? event.text.toLowerCase() : '';
    // Enter does not delete: it is the key most often pressed without looking.
    if (letter === 'y' || (keyOf(event) === 'enter' && open.kind !== 'delete')) confirm(open);
    else if (letter === 'n' || isCancel(event, keymap)) setPrompt(undefined);
    else return open.kind === 'rename' && title.handle(event);
    return true;
  }

  function handleList(event: InputEvent): boolean {
    const key = keyOf(event);
    if (isCancel(event, keymap) || keymap.is(event, 'sessions')) onClose();
    else if (key === 'tab') setEverywhere(!everywhere);
    else if (key === 'enter' || key === 'ctrl+r' || key === 'ctrl+d') {
      const info = chosen();
      if (!info) return true;
      title.set(info.title);
      if (key === 'enter') resume(info);
      else if (key === 'ctrl+r') setPrompt({ kind: 'rename', info });
      else if (info.id !== currentId) setPrompt({ kind: 'delete', info });
      else setProblem(`You are in this session. To delete it, close the list and enter /delete ${info.id}`);
    } else return list.handle(event) || list.handlePaging(event) || search.handle(event);
    return true;
  }

  useInputEvents((event) => {
    if (event.type === 'focus') return false;
    setProblem('');
    try {
      return prompt ? handlePrompt(event, prompt) : handleList(event);
    } catch (error) {
      setProblem(messageOf(error));
      return true;
    }
  });

  const nothing = `${search.text.trim() ? 'No session matches.' : 'No sessions yet.'}${everywhere ? '' : ' Tab looks in every project.'}`;
  const select = list.current ? (
    <Select list={list}>
      {(row) => (
        <SessionSummary
          row={row}
          live={sessions.live(row.info.id)}
          isProved={sessions.proved}
          jobs={sessions.runningJobs(row.info.id)}
          worktree={sessions.worktree(row.info.id)}
          current={row.info.id === currentId}
          showFolder={everywhere}
        />
      )}
    </Select>
  ) : (
    <Text color={theme.color('muted')}>{sanitizeLine(failure ?? nothing)}</Text>
  );
  const scope = everywhere ? 'all projects (tab: this one)' : 'this project (tab: all)';
  const label = (
    <Label>
      <Label bold>Sessions</Label>
      <Label color="muted">{columns < SCOPE_FROM_COLUMNS ? ' · search:' : ` · ${scope}   search:`}</Label>
    </Label>
  );
  return (
    <FullScreen
      height={height}
      heading={<TextField field={search} label={label} focus={!prompt} />}
      hints={['enter resume', 'ctrl+r rename', 'ctrl+d delete', `${keymap.label('stop')} close`]}
      position={position}
      footer={prompt && <PromptDialog prompt={prompt} title={title} />}
    >
      <Box height={rows} flexDirection="column" overflowY="hidden">
        {previewId && beside ? (
          <SplitPane left={select} leftWidth={listWidth} right={<Lines lines={preview} />} />
        ) : (
          select
        )}
        {previewId && below && (
          <>
            <Rule dashed />
            <Lines lines={preview} />
          </>
        )}
      </Box>
      <Lines lines={complaint} />
    </FullScreen>
  );
}
