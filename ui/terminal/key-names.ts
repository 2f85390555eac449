/** Keys that end a CSI or SS3 sequence with a letter. */
export const LETTER_KEYS: Record<string, string> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  F: 'end',
  H: 'home',
  P: 'f1',
  Q: 'f2',
  R: 'f3',
  S: 'f4',
};

/** Keys sent as `CSI number ~`. */
export const TILDE_KEYS: Record<number, string> = {
  1: 'home',
  2: 'insert',
  3: 'delete',
  4: 'end',
  5: 'pageup',
  6: 'pagedown',
  7: 'home',
  8: 'end',
  11: 'f1',
  12: 'f2',
  13: 'f3',
  14: 'f4',
  15: 'f5',
  17: 'f6',
  18: 'f7',
  19: 'f8',
  20: 'f9',
  21: 'f10',
  23: 'f11',
  24: 'f12',
};

/** Keys sent as a code point. Those above 57000 are the keypad's, in the kitty protocol. */
export const CODE_KEYS: Record<number, string> = {
  8: 'backspace',
  9: 'tab',
  13: 'enter',
  27: 'escape',
  127: 'backspace',
  57414: 'enter',
  57417: 'left',
  57418: 'right',
  57419: 'up',
  57420: 'down',
  57421: 'pageup',
  57422: 'pagedown',
  57423: 'home',
  57424: 'end',
  57425: 'insert',
  57426: 'delete',
};

export const SHIFT = 1;
export const ALT = 2;
export const CTRL = 4;

export function keyName(base: string, modifiers: number): string {
  return `${modifiers & CTRL ? 'ctrl+' : ''}${modifiers & ALT ? 'alt+' : ''}${modifiers & SHIFT ? 'shift+' : ''}${base}`;
}

const MODIFIERS: Record<string, number> = { ctrl: CTRL, control: CTRL, alt: ALT, option: ALT, meta: ALT, shift: SHIFT };
const SPELLINGS: Record<string, string> = { esc: 'escape', return: 'enter', pgup: 'pageup', pgdn: 'pagedown' };

export function namedKeys(): string[] {
  return [...new Set([CODE_KEYS, LETTER_KEYS, TILDE_KEYS].flatMap((keys) => Object.values(keys))), 'space'];
}

/** A key as a person writes it ("Shift+Ctrl+Up"), in the decoder's spelling; undefined when there is no such key. */
export function parseKeyName(written: string): string | undefined {
  const words = written.trim().split(/\s*\+\s*(?=.)/);
  const last = words.pop() ?? '';
  if (words.length === 0 && [...last].length === 1) return last;
  const base = SPELLINGS[last.toLowerCase()] ?? last.toLowerCase();
  if ([...base].length !== 1 && !namedKeys().includes(base)) return undefined;
  let modifiers = 0;
  for (const word of words) {
    const modifier = MODIFIERS[word.toLowerCase()];
    if (typeof modifier !== 'number') return undefined;
    modifiers |= modifier;
  }
  return keyName(base, modifiers);
}
