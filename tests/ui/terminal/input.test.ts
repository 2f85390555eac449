import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputDecoder, joinBursts } from '../../../ui/terminal/input.ts';

function decode(...reads) {
  const decoder = new InputDecoder();
  return [...reads.flatMap((read) => decoder.feed(Buffer.from(read))), ...decoder.flush()];
}

const KEYS = [
  ['\r', 'enter'],
  ['\n', 'ctrl+j'],
  ['\x13', 'ctrl+s'],
  ['\x7f', 'backspace'],
  ['\x00', 'ctrl+space'],
  ['\x1f', 'ctrl+_'],
  ['\x1bb', 'alt+b'],
  ['\x1bB', 'alt+shift+b'],
  ['\x1b\r', 'alt+enter'],
  ['\x1b\x7f', 'alt+backspace'],
  ['\x1b\x1b[D', 'alt+left'],
  ['\x1b[Z', 'shift+tab'],
  ['\x1b[A', 'up'],
  ['\x1bOH', 'home'],
  ['\x1bOM', 'enter'],
  ['\x1bOR', 'f3'],
  ['\x1bO5C', 'ctrl+right'],
  ['\x1bé', 'alt+é'],
  ['\x1b[1;5F', 'ctrl+end'],
  ['\x1b[1;8C', 'ctrl+alt+shift+right'],
  ['\x1b[5~', 'pageup'],
  ['\x1b[3;3~', 'alt+delete'],
  ['\x1b[13;2u', 'shift+enter'],
  ['\x1b[27u', 'escape'],
  ['\x1b[99;133u', 'ctrl+c'],
  ['\x1b[1089::99;5u', 'ctrl+c'],
  ['\x1b[57414u', 'enter'],
  ['\x1b[27;2;13~', 'shift+enter'],
  ['\x1b[27;5;115~', 'ctrl+s'],
];

test.each(KEYS)('%j is the key %s', (bytes, name) => {
  expect(decode(bytes)).toEqual([{ type: 'key', name }]);
});

test('a shifted letter or a keypad digit sent as a sequence is text', () => {
  expect(decode('\x1b[27;2;65~\x1b[57400u').map((event) => event.text)).toEqual(['A', '1']);
});

test('Esc waits for what may follow, and two are two keys', () => {
  const decoder = new InputDecoder();
  expect(decoder.feed(Buffer.from('\x1b'))).toEqual([]);
  expect(decoder.patienceMs).toBeDefined();
  expect(decoder.flush()).toEqual([{ type: 'key', name: 'escape' }]);
  expect(decoder.flush()).toEqual([]);
  expect(decoder.patienceMs).toBeUndefined();
  expect(decode('\x1b\x1b').map((event) => event.name)).toEqual(['escape', 'escape']);
});

test('a paste is one event with LF endings, whatever keys it holds', () => {
  expect(decode('\x1b[200~a\r', '\nb\r\x03\x1b[A\x1b[2', '01~x')).toEqual([
    { type: 'paste', text: 'a\nb\n\x03\x1b[A' },
    { type: 'text', text: 'x' },
  ]);
  expect(decode('\x1b[200~never ended\r')).toEqual([{ type: 'paste', text: 'never ended\n' }]);
});

test('the left button, the wheel and focus are reported, and other buttons are not', () => {
  expect(decode('\x1b[<0;3;2M\x1b[<32;4;2M\x1b[<0;4;2m\x1b[<2;1;1M\x1b[<65;1;1M\x1b[O')).toEqual([
    { type: 'mouse', action: 'press', x: 2, y: 1 },
    { type: 'mouse', action: 'drag', x: 3, y: 1 },
    { type: 'mouse', action: 'release', x: 3, y: 1 },
    { type: 'mouse', action: 'wheel-down', x: 0, y: 0 },
    { type: 'focus', focused: false },
  ]);
});

test('a flood of unbracketed text is a paste, and the keys around it stay keys', () => {
  expect(joinBursts(decode(`y\r${'ab'.repeat(500)}\r`))).toEqual([
    { type: 'text', text: 'y' },
    { type: 'key', name: 'enter' },
    { type: 'paste', text: 'ab'.repeat(500) },
    { type: 'key', name: 'enter' },
  ]);
});

const REPLIES = ['\x1b[?62;22c', '\x1b[?5u', '\x1b[12;40R', '\x1b]11;rgb:00/00/00\x1b\\', '\x1bP>|XTerm(390)\x1b\\'];

test('what a terminal answers is never typed', () => {
  expect(decode(REPLIES.join('')).filter((event) => event.type !== 'reply')).toEqual([]);
});

test('the events are the same however the bytes are split', () => {
  const piece = fc.oneof(
    fc.constantFrom(...KEYS.map(([bytes]) => bytes), ...REPLIES, '\x1b', '\x1b[', '\x1b[<64;9;9M', '👩‍💻', '三'),
    fc.string({ unit: 'binary', maxLength: 4 }),
    fc.constantFrom('a\r\nb', '', '三\x1b[20').map((text) => `\x1b[200~${text}\x1b[201~`),
  );
  const property = fc.property(fc.array(piece), fc.array(fc.nat(5), { size: 'medium' }), (pieces, sizes) => {
    const bytes = Buffer.from(pieces.join(''));
    let at = 0;
    const reads = sizes.map((size) => {
      at += size;
      return bytes.subarray(at - size, at);
    });
    expect(decode(...reads, bytes.subarray(at))).toEqual(decode(bytes));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

const SILENCE = Symbol('silence');

/** Reads given byte for byte, as Latin-1, in a window of 250 by 60. */
function receive(...reads) {
  const decoder = new InputDecoder({ columns: 250, rows: 60 });
  const step = (read) => (read === SILENCE ? decoder.flush() : decoder.feed(Buffer.from(read, 'latin1')));
  return [...reads, SILENCE].flatMap(step);
}

const mouse = (action, x, y) => ({ type: 'mouse', action, x, y });
const typed = (text) => [...text].map((character) => ({ type: 'text', text: character }));
const ESCAPE = { type: 'key', name: 'escape' };

const REPORTS = [
  ['\x1b[M`5*', mouse('wheel-up', 20, 9)],
  ['\x1b[May1', mouse('wheel-down', 88, 16)],
  ['\x1b[M`\xff1', mouse('wheel-up', 222, 16)],
  ['\x1b[M`\xc3y', mouse('wheel-up', 162, 88)],
  ['\x1b[M`\xe4\xb8', mouse('wheel-up', 195, 151)],
  ['\x1b[M`\x001', mouse('wheel-up', 0, 16)],
  ['\x1b[M`\r1', mouse('wheel-up', 0, 16)],
  ['\x1b[M`\xc3\xa91', mouse('wheel-up', 200, 16)],
  ['\x1b[96;201;17M', mouse('wheel-up', 200, 16)],
  ['\x1b[<64;201;17M', mouse('wheel-up', 200, 16)],
];

const UNKNOWN = [
  ...REPLIES,
  ...['[[A', '[[E', '[1;2M', '[1;1R', '[5Z', '[1;2;3S', '[2$', '[4;2$y', '[?997;1n', '[0n', '[8;24;80t', '[M"yy']
    .concat('Oy', 'O2y', ']52;c;eQ==\x07', ']ly\x1b\\', 'P1$r0m\x1b\\', 'P+ry\r\x1b\\', '_Gi=1;OK\x1b\\')
    .concat('^y\x1b\\', 'Xy\x1b\\', '[M\xc2\xa0yy')
    .map((rest) => `\x1b${rest}`),
];

test.each(REPORTS)('%j is the wheel, even when its end comes late', (bytes, event) => {
  expect(receive(bytes, 'n')).toEqual([event, ...typed('n')]);
  for (let at = 1; at < bytes.length; at++) {
    const events = receive(bytes.slice(0, at), SILENCE, bytes.slice(at), 'n');
    const opening = [[ESCAPE], [{ type: 'key', name: 'alt+[' }]][at - 1] ?? [];
    expect(events, `split at ${at}`).toEqual([...opening, event, ...typed('n')]);
  }
});

test('bytes that read both as X10 and as UTF-8 are settled by what follows, or by the window', () => {
  const wheel = mouse('wheel-up', 162, 136);
  expect(receive('\x1b[M`\xc3\xa9\x1b[M`\xc3\xa9\r')).toEqual([wheel, wheel, { type: 'key', name: 'enter' }]);
  expect(receive('\x1b[M`\xd0\xa9', SILENCE, 'n')).toEqual([mouse('wheel-up', 175, 136), ...typed('n')]);
  expect(receive('\x1b[M`\xc3\xa9\xc2\x81')).toEqual([mouse('wheel-up', 200, 96)]);
});

test('an old-style click and drag work, and the release of another button is not reported', () => {
  const expected = [mouse('press', 2, 1), mouse('drag', 3, 1), mouse('release', 3, 1)];
  expect(receive('\x1b[M #"\x1b[M@$"\x1b[M#$"\x1b[M"$"\x1b[M#$"')).toEqual(expected);
  expect(receive('\x1b[32;3;2M\x1b[64;4;2M\x1b[35;4;2M')).toEqual(expected);
});

test('a sequence that is cut short spoils neither the next one nor Ctrl+C', () => {
  for (const start of ['\x1b[M', '\x1b[M`', '\x1b[M`5', '\x1b[<6', '\x1b]11;r', '\x1b_G'])
    expect(receive(start, '\x1b[M`5*')).toEqual([mouse('wheel-up', 20, 9)]);
  expect(receive('\x1b]11;r\x03')).toEqual([{ type: 'key', name: 'ctrl+c' }]);
  expect(receive('\x1b]11;r', SILENCE, 'n')).toEqual(typed('n'));
});

test('the late rest of a reply is not typed', () => {
  const reply = { type: 'reply', text: '11;rgb:1/1/1' };
  expect(receive('\x1b', SILENCE, ']11;rgb:1/1/1\x07')).toEqual([ESCAPE, reply]);
  expect(receive('\x1b]11;rgb:', SILENCE, '1/1/1\x1b\\')).toEqual([reply]);
  expect(receive('\x1b', SILENCE, '[?62;22c')).toEqual([ESCAPE]);
  expect(receive('\x1b', SILENCE, '[', 'M', SILENCE, '`', SILENCE, '5', '*')).toEqual([
    ESCAPE,
    mouse('wheel-up', 20, 9),
  ]);
});

test('typing after Esc, or after Alt with a key that could open a sequence, is kept', () => {
  for (const text of ['[x] done', '[1] one', 'OK then', 'Py', '['])
    expect(receive('\x1b', SILENCE, ...text)).toEqual([ESCAPE, ...typed(text)]);
  expect(receive('\x1b', SILENCE, SILENCE, '[Maybe]')).toEqual([ESCAPE, ...typed('[Maybe]')]);
  const names = { ']': 'alt+]', _: 'alt+_', '^': 'alt+^', P: 'alt+shift+p', X: 'alt+shift+x', O: 'alt+shift+o' };
  for (const [character, name] of Object.entries(names))
    expect(receive(`\x1b${character}`, SILENCE, 'h', 'i')).toEqual([{ type: 'key', name }, ...typed('hi')]);
});

test('no report or unknown sequence gives a key, and none takes one, however the bytes are split', () => {
  const cell = fc.integer({ min: 33, max: 255 });
  const button = fc.integer({ min: 32, max: 127 });
  const farCell = fc.integer({ min: 33, max: 2047 });
  const report = (encoding) => (numbers) =>
    Buffer.from(`\x1b[M${String.fromCharCode(...numbers)}`, encoding).toString('latin1');
  const sequence = fc.oneof(
    fc.tuple(button, cell, cell).map(report('latin1')),
    fc.tuple(button, farCell, farCell).map(report('utf8')),
    fc.tuple(button, farCell, farCell).map((numbers) => `\x1b[${numbers.join(';')}M`),
    fc.constantFrom(...UNKNOWN, '\x1b[A'),
  );
  const property = fc.property(fc.array(sequence), fc.infiniteStream(fc.integer({ min: 1, max: 9 })), (sent, sizes) => {
    const bytes = `${sent.join('')}\x1b[A`;
    const reads = [];
    for (let at = 0; at < bytes.length; at += reads.at(-1).length) reads.push(bytes.slice(at, at + sizes.next().value));
    const events = receive(...reads);
    expect(events).toEqual(receive(bytes));
    const ups = [...sent, '\x1b[A'].filter((one) => one === '\x1b[A').map(() => ({ type: 'key', name: 'up' }));
    expect(events.filter(({ type }) => type !== 'mouse' && type !== 'reply')).toEqual(ups);
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 1000) });
});
