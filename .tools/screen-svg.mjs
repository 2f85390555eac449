// Draws a terminal emulator's screen, in 24-bit colour, as SVG.
const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8.4, 19, 16];
const COLOURS = { dark: { ink: '#d4d4d4', paper: '#18181b' }, light: { ink: '#24292f', paper: '#ffffff' } };
/** Bars that must touch from row to row, which no font promises: where each starts in its cell, and its width. */
const BARS = new Map([
  ['▌', [0, 4]],
  ['▎', [0, 2]],
  ['┃', [3, 2.5]],
  ['│', [3.7, 1]],
]);

/** @param {number} rgb */
const hex = (rgb) => `#${rgb.toString(16).padStart(6, '0')}`;

/**
 * Each word is placed by its column, so the grid holds in any monospace font.
 * @param {import('@xterm/headless').Terminal} terminal @param {number} y @param {{ink: string, paper: string}} usual
 */
function drawRow(terminal, y, usual) {
  /** @type {Array<{x: number, end: number, style: string, word: string}>} */
  const words = [];
  /** @type {Array<{x: number, end: number, fill: string}>} */
  const papers = [];
  /** @type {string[]} */
  const bars = [];
  const top = MARGIN + y * CELL_HEIGHT;
  const left = (/** @type {number} */ column) => Number((MARGIN + column * CELL_WIDTH).toFixed(1));
  const box = (/** @type {number} */ x, /** @type {number} */ width, /** @type {string} */ fill) =>
    `<rect x="${x.toFixed(1)}" y="${top}" width="${width.toFixed(1)}" height="${CELL_HEIGHT}" fill="${fill}"/>`;
  for (let column = 0; column < terminal.cols; column++) {
    const cell = terminal.buffer.active.getLine(y)?.getCell(column);
    if (!cell) continue;
    const own = [
      cell.isFgRGB() ? hex(cell.getFgColor()) : usual.ink,
      cell.isBgRGB() ? hex(cell.getBgColor()) : usual.paper,
    ];
    const [ink = '', fill = ''] = cell.isInverse() ? own.reverse() : own;
    const paper = papers.at(-1);
    if (paper?.end === column && paper.fill === fill) paper.end += 1;
    else if (fill !== usual.paper) papers.push({ x: left(column), end: column + 1, fill });
    const [offset = 0, width] = BARS.get(cell.getChars()) ?? [];
    if (width) bars.push(box(left(column) + offset, width, ink));
    if (width || !cell.getChars().trim()) continue;
    const style = `fill="${ink}"${cell.isBold() ? ' font-weight="bold"' : ''}${cell.isItalic() ? ' font-style="italic"' : ''}`;
    const word = cell.getChars().replace('&', '&amp;').replace('<', '&lt;');
    const last = words.at(-1);
    if (last?.end === column && last.style === style) Object.assign(last, { end: column + 1, word: last.word + word });
    else words.push({ x: left(column), end: column + 1, style, word });
  }
  return [
    ...papers.map(({ x, end, fill }) => box(x, left(end) - x, fill)),
    ...bars,
    ...words.map(({ x, style, word }) => `<text x="${x}" y="${top + 14}" ${style}>${word}</text>`),
  ];
}

/** @param {import('@xterm/headless').Terminal} terminal @param {string} title @param {'dark' | 'light'} theme */
export function screenSvg(terminal, title, theme) {
  const size = `width="${Math.ceil(terminal.cols * CELL_WIDTH) + 2 * MARGIN}" height="${terminal.rows * CELL_HEIGHT + 2 * MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">`,
    `<title>${title}</title>`,
    `<rect ${size} rx="8" fill="${COLOURS[theme].paper}"/>`,
    ...Array.from({ length: terminal.rows }, (_, y) => drawRow(terminal, y, COLOURS[theme])).flat(),
    '</svg>\n',
  ].join('\n');
}
