import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { expect, onTestFinished } from 'vitest';
import { CAIRN } from './project.ts';

const KEYS = {
  enter: '\r',
  tab: '\t',
  backspace: '\x7f',
  // The kitty form, which unlike a bare Esc cannot be mistaken for Alt with the key that follows.
  escape: '\x1b[27u',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  delete: '\x1b[3~',
  pageup: '\x1b[5~',
  pagedown: '\x1b[6~',
  'shift+tab': '\x1b[Z',
  'shift+enter': '\x1b[13;2u',
  'ctrl+home': '\x1b[1;5H',
  'ctrl+end': '\x1b[1;5F',
};

function bytesOf(name) {
  if (KEYS[name]) return KEYS[name];
  if (name.startsWith('alt+')) return `\x1b${bytesOf(name.slice(4))}`;
  if (/^ctrl\+.$/.test(name)) return String.fromCharCode(name.charCodeAt(5) & 0x1f);
  if ([...name].length === 1) return name;
  throw new Error(`No bytes are known for the key ${name}.`);
}

/** What `modes()` gives for a terminal that nobody has changed. */
export const RESTORED = {
  alternate: false,
  cursor: true,
  paste: false,
  mouse: false,
  focus: false,
  wrap: true,
  kitty: 0,
};

/**
 * Runs the built command on a pseudo-terminal, for a `project()`, and shows it in a real terminal emulator.
 * It resolves once the app has the screen, unless `command` names another program to start.
 */
export async function openScreen(project, args = [], { columns = 80, rows = 24, env = {}, command } = {}) {
  const terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const [program, ...words] = command ?? [process.execPath, CAIRN, ...args];
  const child = pty.spawn(program, words, {
    name: 'xterm-256color',
    cols: columns,
    rows,
    cwd: project.dir,
    env: { ...project.env, ...env },
  });
  let raw = '';
  let title = '';
  let running = true;
  let shown = [];

  const linesOf = (buffer, from, count) =>
    Array.from(
      { length: count },
      (_, y) =>
        buffer
          .getLine(from + y)
          ?.translateToString(true, 0, terminal.cols)
          .trimEnd() ?? '',
    );
  const capture = () => {
    shown = linesOf(terminal.buffer.active, terminal.buffer.active.baseY, terminal.rows);
  };
  child.onData((data) => {
    raw += data;
    terminal.write(data, () => {
      // As in a real terminal, half of a synchronized frame is never seen.
      if (!terminal.modes.synchronizedOutputMode) capture();
    });
  });
  terminal.onTitleChange((text) => {
    title = text;
  });
  const exited = new Promise((resolve) =>
    child.onExit(({ exitCode, signal }) => {
      running = false;
      terminal.write('', () => resolve(signal ? 128 + signal : exitCode));
    }),
  );
  onTestFinished(async () => {
    if (running) child.kill('SIGKILL');
    await exited;
  });

  const count = (text) => raw.split(text).length - 1;
  const screen = {
    terminal,
    pid: child.pid,
    /** Resolves to the exit status. */
    exited,
    lines: () => shown,
    text: () => shown.join('\n'),
    status: () => shown.at(-1) ?? '',
    /** The normal screen and all that has scrolled off it. */
    scrollback: () => linesOf(terminal.buffer.normal, 0, terminal.buffer.normal.length).join('\n').trimEnd(),
    /** Every byte written so far. */
    raw: () => raw,
    title: () => title,
    cursor: () => ({ x: terminal.buffer.active.cursorX, y: terminal.buffer.active.cursorY }),
    modes: () => ({
      alternate: terminal.buffer.active.type === 'alternate',
      cursor: raw.lastIndexOf('\x1b[?25h') >= raw.lastIndexOf('\x1b[?25l'),
      paste: terminal.modes.bracketedPasteMode,
      mouse: terminal.modes.mouseTrackingMode !== 'none',
      focus: terminal.modes.sendFocusMode,
      wrap: terminal.modes.wraparoundMode,
      kitty: count('\x1b[>5u') - count('\x1b[<u'),
    }),
    /** Waits for a string or a pattern to be on the screen. */
    see: (wanted) => expect.poll(screen.text).toMatch(wanted),
    /** Waits for it to be gone. */
    lose: (unwanted) => expect.poll(screen.text).not.toMatch(unwanted),
    /** Sends text, or any bytes, in one write. */
    type: (text) => child.write(text),
    /** Presses keys, by the names that the `keys` setting uses. */
    key: (...names) => child.write(names.map(bytesOf).join('')),
    send: (text) => child.write(`${text}\r`),
    paste: (text) => child.write(`\x1b[200~${text}\x1b[201~`),
    resize(newColumns, newRows) {
      terminal.resize(newColumns, newRows);
      child.resize(newColumns, newRows);
    },
    kill: (signal) => child.kill(signal),
    /** Closes the terminal's end, as closing its window does. */
    hangUp: () => child.destroy(),
  };
  // The app sets the title, which the prompt that is drawn while it loads does not.
  if (!command) await expect.poll(() => raw).toMatch(/\x1b\]0;.*\x1b\[\?2026l/s);
  return screen;
}
