import type { Settings } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { namedKeys, parseKeyName } from '../../terminal/key-names.ts';

const DEFAULTS = [
  { action: 'send', keys: ['enter'], description: 'Send; during a turn, steer it' },
  { action: 'queue', keys: ['tab'], description: 'During a turn, queue the draft for its end' },
  { action: 'newline', keys: ['shift+enter', 'alt+enter', 'ctrl+j'], description: 'New line' },
  { action: 'cycleMode', keys: ['shift+tab'], description: 'Mode: manual → plan → edits' },
  { action: 'stop', keys: ['escape'], description: 'Stop the turn; close a dialog' },
  { action: 'clear', keys: ['ctrl+c'], description: 'Clear the draft, else stop; twice quits' },
  { action: 'expand', keys: ['ctrl+o'], description: 'Expand or fold all, or the picked item' },
  { action: 'previousItem', keys: ['shift+up', 'alt+up'], description: 'Pick the item above' },
  { action: 'nextItem', keys: ['shift+down', 'alt+down'], description: 'Pick the item below' },
  { action: 'copyItem', keys: ['alt+c'], description: 'Copy the picked item' },
  { action: 'find', keys: ['ctrl+f'], description: 'Find in the conversation' },
  { action: 'previousPrompt', keys: ['ctrl+up'], description: 'Go to the prompt above' },
  { action: 'nextPrompt', keys: ['ctrl+down'], description: 'Go to the prompt below' },
  { action: 'sessions', keys: ['ctrl+s'], description: 'Sessions' },
  { action: 'background', keys: ['ctrl+b'], description: 'Make the running command a job' },
  { action: 'stopJob', keys: ['x'], description: 'In /jobs: stop the job' },
  { action: 'typeIntoJob', keys: ['i'], description: 'In /jobs: type into the job' },
  { action: 'history', keys: ['ctrl+r'], description: 'Search prompt history' },
  { action: 'editor', keys: ['ctrl+g'], description: 'Edit the draft in $EDITOR' },
  { action: 'pasteImage', keys: ['ctrl+v'], description: 'Attach the image on the clipboard' },
  { action: 'scrollUp', keys: ['pageup'], description: 'Scroll up' },
  { action: 'scrollDown', keys: ['pagedown'], description: 'Scroll down' },
  { action: 'scrollTop', keys: ['ctrl+home'], description: 'Go to the first message' },
  { action: 'scrollEnd', keys: ['ctrl+end'], description: 'Go to the latest message' },
  { action: 'redraw', keys: ['ctrl+l'], description: 'Draw the screen again' },
  { action: 'suspend', keys: ['ctrl+z'], description: 'Suspend to the shell' },
  { action: 'help', keys: ['?'], description: 'These keys, on an empty prompt' },
] as const;

/** These work only in the review, so they may share keys with the others. */
const IN_REVIEW = [
  { action: 'nextHunk', keys: [']'], description: 'Next hunk' },
  { action: 'previousHunk', keys: ['['], description: 'Previous hunk' },
  { action: 'nextFile', keys: ['n', 'right'], description: 'Next file' },
  { action: 'previousFile', keys: ['p', 'left'], description: 'Previous file' },
  { action: 'nextLine', keys: ['down', 'j'], description: 'Next line' },
  { action: 'previousLine', keys: ['up', 'k'], description: 'Previous line' },
  { action: 'nextUnseen', keys: ['w'], description: 'What is new since your last look' },
  { action: 'nextRemark', keys: ['m'], description: 'Next comment or finding' },
  { action: 'takeBack', keys: ['x'], description: 'Take the hunk back' },
  { action: 'restoreHunk', keys: ['u'], description: 'Restore the last hunk taken back' },
  { action: 'comment', keys: ['c'], description: 'Comment on the line' },
  { action: 'removeRemark', keys: ['d'], description: "Remove the line's comment or finding" },
  { action: 'sendComments', keys: ['s'], description: 'Send the comments as one prompt' },
  { action: 'toggleSeen', keys: ['v'], description: 'Tick or untick the file' },
  { action: 'openFile', keys: ['e'], description: 'Open the line in $EDITOR' },
  { action: 'findInReview', keys: ['/'], description: 'Find in all the changes' },
  { action: 'cycleScope', keys: ['tab'], description: 'Session → branch → turn' },
  { action: 'toggleSplit', keys: ['|'], description: 'Side by side, or unified' },
] as const;

const IN_RACE = [
  { action: 'openAttempt', keys: ['enter'], description: "Open the attempt's steps" },
  { action: 'attemptDiff', keys: ['d'], description: "Open the attempt's diff" },
  { action: 'applyAttempt', keys: ['a'], description: 'Apply the attempt' },
  { action: 'stopAttempt', keys: ['x'], description: 'Stop the attempt' },
] as const;

const PLACES = { prompt: DEFAULTS, review: IN_REVIEW, race: IN_RACE };
export type KeyPlace = keyof typeof PLACES;
export type Action = (typeof PLACES)[KeyPlace][number]['action'];
const ACTIONS: readonly Action[] = [...DEFAULTS, ...IN_REVIEW, ...IN_RACE].map(({ action }) => action);

export interface Binding {
  action: Action;
  keys: string[];
  description: string;
}

export interface Keymap {
  is(event: InputEvent, action: Action): boolean;
  /** The action's first key, as a hint shows it; empty when it has none. */
  label(action: Action): string;
  /** That key and what it `does`; empty when it has none. */
  hint(action: Action, does: string): string;
  /** Keys are spelled as hints show them. */
  bindings(place?: KeyPlace): Binding[];
  /** What was wrong in the `keys` setting, and so ignored. */
  readonly problems: string[];
}

const SHORT: Record<string, string> = { escape: 'esc', pageup: 'pgup', pagedown: 'pgdn' };

function shorten(key: string): string {
  return key.replace(/escape|pageup|pagedown/, (name) => SHORT[name] ?? name);
}

/** A key that the setting gives to one action is taken from the action that had it by default. */
export function createKeymap(setting: Settings['keys'] = {}): Keymap {
  const { chosen, problems } = parseSetting(setting);
  const bind = (place: KeyPlace): Binding[] => {
    const taken = PLACES[place].flatMap(({ action }) => chosen.get(action) ?? []);
    return PLACES[place].map(({ action, keys, description }) => ({
      action,
      description,
      keys: chosen.get(action) ?? keys.filter((key) => !taken.includes(key)),
    }));
  };
  const bindings = { prompt: bind('prompt'), review: bind('review'), race: bind('race') };
  const byAction = new Map(
    Object.values(bindings)
      .flat()
      .map(({ action, keys }) => [action, keys]),
  );
  const keysOf = (action: Action): string[] => byAction.get(action) ?? [];
  const label = (action: Action): string => shorten(keysOf(action)[0] ?? '');
  return {
    problems,
    is: (event, action) =>
      event.type === 'key'
        ? keysOf(action).includes(event.name)
        : event.type === 'text' && keysOf(action).includes(event.text === ' ' ? 'space' : event.text),
    label,
    hint: (action, does) => label(action) && `${label(action)} ${does}`,
    bindings: (place = 'prompt') => bindings[place].map((binding) => ({ ...binding, keys: binding.keys.map(shorten) })),
  };
}

function parseSetting(setting: NonNullable<Settings['keys']>): { chosen: Map<Action, string[]>; problems: string[] } {
  const chosen = new Map<Action, string[]>();
  const problems: string[] = [];
  for (const [name, value] of Object.entries(setting)) {
    const action = ACTIONS.find((one) => one === name);
    if (!action) {
      problems.push(`keys.${name} is not an action. Use one of: ${ACTIONS.join(', ')}.`);
      continue;
    }
    const written = [value].flat();
    const wrong = written.find((key) => !parseKeyName(key));
    if (wrong === undefined)
      chosen.set(
        action,
        written.flatMap((key) => parseKeyName(key) ?? []),
      );
    else
      problems.push(
        `keys.${name}: "${wrong}" is not a key. Put ctrl+, alt+ or shift+ before a character or one of: ${namedKeys().join(', ')}.`,
      );
  }
  return { chosen, problems };
}
