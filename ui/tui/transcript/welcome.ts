import type { Theme } from '../../text/theme.ts';
import { pad, truncate, widthOf } from '../../text/width.ts';
import type { Keymap } from '../input/keymap.ts';

const STONES = ['   ▗▄▖   ', '  ▄▄▄▄▄  ', '▗▄▄▄▄▄▄▄▖'];

function tips(keymap: Keymap, theme: Theme): string[] {
  const all: Array<[key: string, meaning: string]> = [
    ['/', 'commands'],
    ['@', 'attach a file'],
    ['!', 'run a shell command'],
    [keymap.label('cycleMode'), 'plan before changing'],
    [keymap.label('sessions'), 'resume a session'],
    [keymap.label('help'), 'all keys'],
  ];
  const bound = all.filter(([key]) => key);
  const keyWidth = Math.max(...bound.map(([key]) => widthOf(key)));
  return bound.map(([key, meaning]) => `${theme.accent(key.padStart(keyWidth))}  ${theme.muted(meaning)}`);
}

function centre(block: string[], width: number): string[] {
  const margin = Math.max(0, Math.floor((width - Math.max(...block.map(widthOf))) / 2));
  return block.map((line) => truncate(pad('', margin) + line, width));
}

/** What an empty conversation shows: as much as fits, centred in `height` rows. Without a keymap it gives no tips. */
export function welcome(width: number, height: number, theme: Theme, keymap?: Keymap): string[] {
  const stones = centre(
    STONES.map((stone, index) => (index === 0 ? theme.accent : theme.faint)(stone)),
    width,
  );
  const name = centre([theme.bold('Cairn')], width);
  const invitation = keymap ? 'Describe a change, or ask about this project.' : 'A coding agent for your terminal.';
  const words = [
    ...name,
    ...centre([theme.muted(invitation)], width),
    ...(keymap ? ['', ...centre(tips(keymap, theme), width)] : []),
  ];
  const lines = [[...stones, '', ...words], words, name].find((version) => version.length <= height) ?? [];
  return [...Array<string>(Math.ceil((height - lines.length) / 2)).fill(''), ...lines];
}
