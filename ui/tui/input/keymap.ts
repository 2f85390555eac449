import type { Settings } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { namedKeys, parseKeyName } from '../../terminal/key-names.ts';

const DEFAULTS = [
  { action: 'send', keys: ['enter'], description: 'Send; during a turn, steer it' },
  { action: 'newline', keys: ['shift+enter', 'alt+enter', 'ctrl+j'], description: 'New line' },
  { action: 'cycleMode', keys: ['shift+tab'], description: 'Mode: manual → plan → edits' },
  { action: 'stop', keys: ['escape'], description: 'Stop the turn; close a dialog' },
  { action: 'clear', keys: ['ctrl+c'], description: 'Clear the draft, else stop; twice quits' },
  { action: 'expand', keys: ['ctrl+o'], description: 'Expand or fold output' },
  { action: 'sessions', keys: ['ctrl+s'], description: 'Sessions' },
  { action: 'history', keys: ['ctrl+r'], description: 'Search prompt history' },
  { action: 'editor', keys: ['ctrl+g'], description: 'Edit the draft in $EDITOR' },
  { action: 'pasteImage', keys: ['ctrl+v'], description: 'Attach the image on the clipboard' },
  { action: 'scrollUp', keys: ['pageup'], description: 'Scroll up' },
  { action: 'scrollDown', keys: ['pagedown'], description: 'Scroll down' },
  { action: 'scrollTop', keys: ['ctrl+home'], description: 'Go to the first message' },
  { action: 'scrollEnd', keys: ['ctrl+end'], description: 'Go to the latest message' },
  { action: 'suspend', keys: ['ctrl+z'], description: 'Suspend to the shell' },
  { action: 'help', keys: ['?'], description: 'These keys, on an empty prompt' },
] as const;

export type Action = (typeof DEFAULTS)[number]['action'];

export interface Binding {
  action: Action;
  keys: string[];
  description: string;
}

export interface Keymap {
  is(event: InputEvent, action: Action): boolean;
  /** The action's first key, as a hint shows it; empty when it has none. */
  label(action: Action): string;
  /** Keys are spelled as hints show them. */
  bindings(): Binding[];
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
  const taken = [...chosen.values()].flat();
  const bindings = DEFAULTS.map(({ action, keys, description }) => ({
    action,
    description,
    keys: chosen.get(action) ?? keys.filter((key) => !taken.includes(key)),
  }));
  const keysOf = (action: Action): string[] => bindings.find((binding) => binding.action === action)?.keys ?? [];
  return {
    problems,
    is: (event, action) =>
      event.type === 'key'
        ? keysOf(action).includes(event.name)
        : event.type === 'text' && keysOf(action).includes(event.text === ' ' ? 'space' : event.text),
    label: (action) => shorten(keysOf(action)[0] ?? ''),
    bindings: () => bindings.map((binding) => ({ ...binding, keys: binding.keys.map(shorten) })),
  };
}

function parseSetting(setting: NonNullable<Settings['keys']>): { chosen: Map<Action, string[]>; problems: string[] } {
  const chosen = new Map<Action, string[]>();
  const problems: string[] = [];
  for (const [name, value] of Object.entries(setting)) {
    const action = DEFAULTS.find((binding) => binding.action === name)?.action;
    if (!action) {
      problems.push(`keys.${name} is not an action. Use one of: ${DEFAULTS.map((one) => one.action).join(', ')}.`);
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
