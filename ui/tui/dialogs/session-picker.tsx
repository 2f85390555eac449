import { type ReactNode, useState } from 'react';
import type { App } from '../../../src/app/app.ts';
import { messageOf } from '../../../src/protocol/errors.ts';
import { plural } from '../../../src/protocol/wording.ts';
import type { Session } from '../../../src/store/session.ts';
import type { SessionInfo } from '../../../src/store/session-info.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { truncate, widthOf } from '../../text/width.ts';
import { wrap } from '../../text/wrap.ts';
import { useField } from '../components/text-field.tsx';
import { CARET, Lines } from '../components/lines.tsx';
import { useInputEvents, useScreen } from '../hooks/screen.ts';
import { previewEntries } from '../transcript/preview.ts';
import { useHighlighted } from '../hooks/highlighted.ts';
import { besides, drawFrame, fill, innerWidth, isCancel } from '../components/dialog.tsx';
import { keyOf, listRow } from '../hooks/list.ts';
import { drawPage, PAGE_CHROME } from '../components/full-screen.tsx';
import { useSessionList } from './session-list.ts';
import { describeSession, titleOf } from './session-row.tsx';

export interface SessionPickerProps {
  app: App;
  /** The session that is open here. */
  current: Session;
  /** The picker takes exactly this many rows. */
  height: number;
  onResume(id: string): void;
  /** The session is open in another process, and the user wants a fork of it. */
  onFork(id: string): void;
  onClose(): void;
}

/** A question about one session, asked under the list. */
interface Prompt {
  kind: 'rename' | 'delete' | 'fork';
  info: SessionInfo;
}

const BESIDE_FROM_COLUMNS = 100;
const BELOW_FROM_ROWS = 14;
const PREVIEW_ENTRIES = 20;
/** A prompt takes the place of the page's last two rows, and needs one more. */
const FOOTER_ROWS = 2;

function previewOf(app: App, id: string, width: number, height: number, theme: Theme): string[] {
  try {
    return previewEntries(app.sessions.tail(id, PREVIEW_ENTRIES), width, height, theme);
  } catch (error) {
    return wrap(theme.warning(` This session cannot be read: ${sanitizeLine(messageOf(error))}`), width);
  }
}

/** Finds, resumes, renames and deletes sessions. */
export function SessionPicker({ app, current, height, onResume, onFork, onClose }: SessionPickerProps): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const search = useField();
  const title = useField();
  const [everywhere, setEverywhere] = useState(false);
  const [prompt, setPrompt] = useState<Prompt>();
  const [problem, setProblem] = useState('');
  const width = columns - 2;
  const complaint = problem ? wrap(theme.warning(`! ${sanitizeLine(problem)}`), width) : [];
  const rows = Math.max(1, height - PAGE_CHROME - complaint.length - (prompt ? 1 : 0));
  const beside = columns >= BESIDE_FROM_COLUMNS;
  const below = !beside && rows >= BELOW_FROM_ROWS;
  const { list, position, failure, chosen, reload } = useSessionList(
    app,
    { text: search.text.trim(), everywhere },
    below ? rows >> 1 : rows,
  );
  const listWidth = beside ? Math.floor(width * 0.55) : width;
  const [previewWidth, previewHeight] = beside
    ? [width - listWidth - 2, rows]
    : [width, rows - list.visible.length - 1];
  const previewId = beside || below ? list.current?.info.id : undefined;
  const preview = useHighlighted(
    () => (previewId ? previewOf(app, previewId, previewWidth, previewHeight, theme) : []),
    [app, previewId, previewWidth, previewHeight, theme],
  );

  function resume(info: SessionInfo): void {
    if (info.id === current.id) onClose();
    else if (app.sessions.inUse(info.id)) setPrompt({ kind: 'fork', info });
    else onResume(info.id);
  }

  function confirm({ kind, info }: Prompt): void {
    if (kind === 'fork') onFork(info.id);
    else if (kind === 'delete') app.deleteSession(info.id);
    else {
      const saved = app.sessions.rename(info.id, title.text);
      if (info.id === current.id) current.update({ title: saved });
    }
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
      else if (info.id !== current.id) setPrompt({ kind: 'delete', info });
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

  function drawPrompt({ kind, info }: Prompt): string[] {
    const name = `"${truncate(titleOf(info), innerWidth(columns) - 32)}"`;
    const cancel = `${keymap.label('stop')} cancel`;
    const [frame, line] = (
      {
        rename: [{ title: 'Rename', hints: ['enter save', cancel] }, title.draw(innerWidth(columns), 'The new title')],
        delete: [
          { title: `Delete ${name}?`, hints: ['y delete', 'n keep'], tint: theme.error },
          `Its ${plural(info.messageCount, 'message')} cannot be brought back.`,
        ],
        fork: [{ title: 'Work on a fork of it?', hints: ['y fork', cancel] }, `${name} is open in another Cairn.`],
      } as const
    )[kind];
    return drawFrame(frame, [line], columns, theme);
  }

  const context = { width: listWidth - 2, theme, now: Date.now(), currentId: current.id, folders: everywhere };
  const found = list.visible.map(({ item, selected }) =>
    listRow(describeSession(item, context), selected, listWidth, theme),
  );
  const nothing = search.text.trim() ? 'No session matches.' : 'No sessions yet.';
  const empty = wrap(
    theme.muted(sanitizeLine(failure ?? `${nothing}${everywhere ? '' : ' Tab looks in every project.'}`)),
    listWidth,
  );
  const left = fill(found.length > 0 ? found : empty, rows);
  const scope = everywhere ? ' · all projects (tab: this one)' : ' · this project (tab: all)';
  const label = `${theme.bold('Sessions')}${theme.muted(`${scope}   search:`)} `;
  const field = search.draw(width - widthOf(label));
  const page = {
    heading: label + (prompt ? field.replace(CARET, '') : field),
    hints: ['enter resume', 'ctrl+r rename', 'ctrl+d delete', `${keymap.label('stop')} close`],
    position,
  };
  const panes = beside
    ? besides(left, listWidth, preview, theme)
    : fill([...found, theme.border('┄'.repeat(width)), ...preview], rows);
  const body = [...(previewId ? panes : left), ...complaint];
  const lines = drawPage(page, body, columns, height - (prompt ? 1 : 0), theme);
  return <Lines lines={prompt ? [...lines.slice(0, -FOOTER_ROWS), ...drawPrompt(prompt)] : lines} />;
}
