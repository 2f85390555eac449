import { Box } from 'ink';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { useStore } from 'zustand';
import type { Place, Review, ReviewFile, ReviewScope } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { SIDE_BY_SIDE_FROM } from '../../text/diff.ts';
import { plural } from '../../text/format.ts';
import { patternFor } from '../../text/matches.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { pad } from '../../text/width.ts';
import { wrap } from '../../text/wrap.ts';
import { FULL_SCREEN_CHROME, FullScreen } from '../components/full-screen.tsx';
import { Label } from '../components/label.tsx';
import { Rule } from '../components/rule.tsx';
import { TextField, useField } from '../components/text-field.tsx';
import type { DialogProps } from '../dialogs/dialog-props.ts';
import { KeysHelp } from '../dialogs/keys-help.tsx';
import { isCancel, keyOf, useInputEvents, wheelOf } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { clamp, exactly } from '../hooks/scroll.ts';
import type { Action } from '../input/keymap.ts';
import { useDiffPane } from './diff-pane.ts';
import { cursorOf, placeOf } from './file-layout.ts';
import { useFileList } from './file-list.ts';
import { here, type KeyHandlers, matching, moveByLines, movingKeys } from './review-keys.ts';
import { ReviewModel, type ReviewState } from './review-model.ts';

export interface ReviewScreenProps extends Pick<DialogProps, 'height' | 'files' | 'onCommand' | 'onClose'> {
  review: Review;
  scope: ReviewScope;
}

/** What the field at the bottom is taking. */
type Writing = { kind: 'find' } | { kind: 'comment'; file: ReviewFile; place: Omit<Place, 'path'> };

const LIST_FROM = 100;
const SPLIT_FROM = 170;
const WHEEL_LINES = 3;
/** The heading and its rule. */
const ROWS_ABOVE = 2;
const SCOPES: Record<ReviewScope, string> = { turn: 'last turn', session: 'this session', branch: 'this branch' };

function Heading({ state: { scope, changes } }: { state: ReviewState }): ReactNode {
  const key = useScreen().keymap.label('cycleScope');
  const details = [changes && plural(changes.files.length, 'file'), sanitizeLine(changes?.caption ?? '')].filter(
    Boolean,
  );
  return (
    <Label>
      <Label bold>Review</Label>
      <Label color="faint"> · </Label>
      <Label color="accent">{SCOPES[scope]}</Label>
      {key && <Label color="faint"> ({key})</Label>}
      <Label color="muted">{details.map((detail) => ` · ${detail}`).join('')}</Label>
    </Label>
  );
}

function remarkCounts({ remarks }: ReviewState, sendKey: string): string {
  const count = (wanted: string): number => remarks.filter(({ kind }) => kind === wanted).length;
  const [comments, findings] = [count('comment'), count('finding')];
  return [
    findings > 0 && plural(findings, 'finding'),
    comments > 0 && plural(comments, 'comment'),
    comments > 0 && sendKey && `${sendKey} sends ${comments > 1 ? 'them' : 'it'}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** The session's changes as a pull request: read them, take hunks back, and comment on lines. */
export function ReviewScreen({ review, scope, height, files, onCommand, onClose }: ReviewScreenProps): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const [model] = useState(() => new ReviewModel(review, scope));
  const state = useStore(model.store);
  const [writing, setWriting] = useState<Writing>();
  const [helping, setHelping] = useState(false);
  const [split, setSplit] = useState<boolean>();
  const field = useField();
  useEffect(() => {
    model.refresh();
    return files.onChange(() => model.refresh());
  }, [model, files]);

  const listWidth = columns >= LIST_FROM ? clamp(Math.floor(columns / 4), 28, 44) : 0;
  const width = columns - 2 - (listWidth && listWidth + 3);
  const rows = height - FULL_SCREEN_CHROME;
  const query = writing?.kind === 'find' ? field.text : '';
  const pattern = useMemo(() => (query ? patternFor(query) : undefined), [query]);
  const sideBySide = split ?? columns >= SPLIT_FROM;
  const pane = useDiffPane({ model, review, state, folded: !listWidth }, { width, height: rows, sideBySide, pattern });
  const list = useFileList(model, state, listWidth, rows);
  const { file } = pane;
  const stop = pane.stops[pane.at];
  const hint = (label: string, ...actions: Action[]): string | false => {
    const keys = actions.map((action) => keymap.label(action)).filter(Boolean);
    return keys.length > 0 && `${keys.join(' ')} ${label}`;
  };

  function write(next: Writing, text = ''): void {
    field.set(text);
    setWriting(next);
  }

  function leave(then: () => void): void {
    model.close();
    then();
  }

  const keys: KeyHandlers = {
    ...movingKeys(model, review, pane, rows - 2),
    takeBack() {
      const hunk = stop && cursorOf(stop).index >= 0 && file?.hunks[stop.hunk];
      const how = hint('restores it', 'restoreHunk');
      if (hunk) model.takeBack(hunk, how ? ` · ${how}` : '');
    },
    restoreHunk: () => model.restore(),
    comment() {
      const earlier = stop?.remarks.find(({ kind }) => kind !== 'finding');
      if (file && stop) write({ kind: 'comment', file, place: placeOf(file, stop) }, earlier?.text);
    },
    removeRemark() {
      const last = stop?.remarks.at(-1);
      if (last) model.remark(() => review.removeRemark(last.id));
      else model.say('This line has no comment or finding');
    },
    sendComments() {
      if (state.remarks.some(({ kind }) => kind === 'comment')) model.queue(() => leave(() => onCommand('/diff send')));
      else model.say(`There are no comments to send · ${hint('writes one', 'comment')}`);
    },
    toggleSeen: () => file && model.toggleSeen(file),
    openFile() {
      if (!file || !stop) return;
      const { line, removed } = placeOf(file, stop);
      model.queue(() => files.edit(file.path, (removed ? file.hunks[stop.hunk]?.line : line) || 1));
      model.refresh();
    },
    findInReview: () => write({ kind: 'find' }),
    toggleSplit: () =>
      width - 2 < SIDE_BY_SIDE_FROM ? model.say('Side by side needs a wider window') : setSplit(!sideBySide),
    help: () => setHelping(true),
  };

  function handleWriting(event: InputEvent, current: Writing): void {
    const [key, cancelled] = [keyOf(event), isCancel(event, keymap)];
    if (current.kind === 'comment' && (cancelled || key === 'enter')) {
      // What was typed is never lost: it stays on its line, and is not sent.
      const unchanged = stop?.remarks.some(({ kind, text }) => kind === 'comment' && text === field.text);
      if (!cancelled || (field.text.trim() && !unchanged))
        model.remark(() => review.comment(current.file, current.place, field.text, cancelled ? 'draft' : 'comment'));
      setWriting(undefined);
    } else if (cancelled) setWriting(undefined);
    else if (pattern && (key === 'enter' || key === 'down' || key === 'up')) {
      const step = key === 'up' ? -1 : 1;
      model.seek(matching(pattern), here(pane, step), step, 'no match');
    } else field.handle(event);
  }

  /** A drag is left to the screen, which selects text. */
  function click(x: number, y: number): void {
    const row = y - ROWS_ABOVE;
    if (row < 0 || row >= rows) return;
    const clicked = pane.stops.findLast((one) => one.row < pane.top + row);
    if (listWidth && x <= listWidth) model.moveTo(list.top + row);
    else if (clicked) model.moveTo(state.file, cursorOf(clicked));
  }

  useInputEvents(
    (event) => {
      if (event.type === 'focus') {
        if (event.focused) model.refresh();
        return false;
      }
      if (wheelOf(event)) moveByLines(model, pane, wheelOf(event) * WHEEL_LINES);
      else if (event.type === 'mouse') {
        if (event.action === 'press' && !writing) click(event.x, event.y);
        return false;
      } else {
        model.say(undefined);
        const bound = [...keymap.bindings('review'), ...keymap.bindings()];
        const action = bound.find((one) => keys[one.action] && keymap.is(event, one.action))?.action;
        if (writing) handleWriting(event, writing);
        else if (action) keys[action]?.();
        else if (isCancel(event, keymap) || (event.type === 'text' && event.text === 'q')) leave(onClose);
        else return false;
      }
      return true;
    },
    { active: !helping },
  );

  if (helping) return <KeysHelp height={height} onlyReview onClose={() => setHelping(false)} />;
  const { message, changes, failure } = state;
  const said = message && <Label color={message.failed ? 'error' : undefined}>{sanitizeLine(message.text)}</Label>;
  const where = writing?.kind === 'comment' && (writing.place.line ? `line ${writing.place.line}` : 'this file');
  const footer = (writing || said) && (
    <Box marginX={1} flexDirection="column" flexShrink={0}>
      <Rule color={writing ? 'accent' : 'border'}>
        {writing &&
          (said || (
            <Label color="muted">
              {where ? `Comment on ${where} · enter saves` : 'Find · enter next · ↑ previous'}
            </Label>
          ))}
      </Rule>
      {writing ? <TextField field={field} label={<Label color="accent">{where ? '›' : '/'}</Label>} /> : said}
    </Box>
  );
  const nothing = failure ?? (changes?.files.length === 0 && `No file is changed by ${SCOPES[state.scope]}.`);
  const beside = (line: string, y: number): string =>
    `${pad(list.lines[y] ?? '', listWidth)} ${theme.border('│')} ${line}`;
  const lines = exactly(rows, nothing ? wrap(theme.muted(sanitizeLine(nothing)), columns - 2) : pane.lines);
  const hints = [
    hint('hunk', 'nextHunk', 'previousHunk'),
    hint('file', 'nextFile', 'previousFile'),
    hint('take back', 'takeBack'),
    hint('comment', 'comment'),
    hint('keys', 'help'),
    hint('close', 'stop'),
    hint('what is new', 'nextUnseen'),
    hint('editor', 'openFile'),
    hint('find', 'findInReview'),
  ];
  return (
    <FullScreen
      height={height}
      heading={<Heading state={state} />}
      corner={remarkCounts(state, keymap.label('sendComments'))}
      hints={hints}
      footer={footer}
      page={listWidth && !nothing ? lines.map(beside) : lines}
    />
  );
}
