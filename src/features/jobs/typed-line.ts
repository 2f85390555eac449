const KEY = /\x1b(?:\[[\d;]*[A-Za-z~]|O[A-Z])|\r\n|[\s\S]/gu;

/** Input as the program will take it. */
export interface TypedLine {
  /** The lines that this input ends or adds to, from their start. */
  text: string;
  /** The end of that, which no Enter has sent yet. */
  open: string;
}

/**
 * Follows the keys that every terminal edits a line with. Any other stays in the text, where the gate sees that the
 * line is not known. In a full-screen program such keys are commands, and only part one piece of text from the next.
 */
export function lineAfter(open: string, input: string, fullScreen: boolean): TypedLine {
  let [ended, line] = ['', open];
  for (const [key] of input.matchAll(KEY)) {
    if (/^[\r\n]/.test(key)) {
      // After an odd number of backslashes, a shell reads on.
      const continued = (line.length - line.replace(/\\+$/, '').length) % 2 === 1;
      [ended, line] = continued ? [ended, line.slice(0, -1)] : [`${ended}${line}\n`, ''];
    } else if (key === '\x7f' || key === '\b') line = line.replace(/[^\x00-\x1f]$/u, '');
    else if (key === '\x03' || key === '\x15') line = '';
    else if (key === '\x17') line = line.replace(/[^\x00-\x20]+ *$/, '');
    else if (key === '\x04' && !line) continue;
    else if (fullScreen && key < ' ') [ended, line] = [`${ended}${line}\n`, ''];
    else line += key;
  }
  return { text: (ended + line).replace(/\n+$/, ''), open: line };
}

/** Input on one line, with its keys named: `q⏎`, `^C`. */
export function spellKeys(input: string): string {
  return input
    .replace(/\r\n?|\n/g, '⏎')
    .replace(/[\x00-\x1f\x7f]/g, (key) => `^${String.fromCharCode(key.charCodeAt(0) ^ 0x40)}`);
}
