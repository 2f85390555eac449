import type { InputEvent } from '../../terminal/input.ts';

const NAMED = new Map(
  Object.entries({
    enter: '\r',
    tab: '\t',
    backspace: '\x7f',
    'shift+tab': '\x1b[Z',
    up: '\x1b[A',
    down: '\x1b[B',
    right: '\x1b[C',
    left: '\x1b[D',
    home: '\x1b[H',
    end: '\x1b[F',
    delete: '\x1b[3~',
    // Esc itself leaves the job.
    'ctrl+]': '\x1b',
  }),
);

/** What a terminal would send a program for this event. */
export function keysFor(event: InputEvent): string | undefined {
  if (event.type === 'text' || event.type === 'paste') return event.text;
  if (event.type !== 'key') return undefined;
  // Ctrl+Z suspends Cairn.
  const [, control, alt] = /^(?:ctrl\+([a-y])|alt\+(.))$/.exec(event.name) ?? [];
  if (control) return String.fromCharCode(control.charCodeAt(0) & 0x1f);
  return alt ? `\x1b${alt}` : NAMED.get(event.name);
}
