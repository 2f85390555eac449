import { linked } from './marks.ts';

export type Style = (text: string) => string;
export type ThemeName = 'dark' | 'light';
/** Bits of colour. At 0 no code at all is written, which also suits a pipe. */
export type ColorDepth = 0 | 4 | 8 | 24;

/** A colour at each depth: a basic SGR code, an index among the 256, and 0xRRGGBB. */
type Color = readonly [basic: number, indexed: number, rgb: number];

const INKS = {
  accent: { dark: [36, 80, 0x5fc9c0], light: [36, 30, 0x00756f] },
  /** Secondary text that is still meant to be read. */
  muted: { dark: [90, 247, 0x9aa0a8], light: [90, 241, 0x5c636b] },
  /** Hints and line numbers. */
  faint: { dark: [90, 243, 0x737a84], light: [90, 244, 0x7b828a] },
  border: { dark: [90, 240, 0x4d535c], light: [90, 249, 0xb4bac1] },
  success: { dark: [32, 114, 0x87c987], light: [32, 28, 0x1c7a34] },
  warning: { dark: [33, 179, 0xe0b565], light: [33, 130, 0x946200] },
  error: { dark: [31, 210, 0xf08080], light: [31, 160, 0xc42b31] },
  plan: { dark: [35, 147, 0xb4a4f4], light: [35, 91, 0x7045c4] },
  keyword: { dark: [35, 182, 0xc9a0dc], light: [35, 90, 0x8a3ca0] },
  string: { dark: [32, 150, 0xa9cb8c], light: [32, 22, 0x35702a] },
  number: { dark: [33, 180, 0xe0ac80], light: [33, 94, 0xa04f10] },
  title: { dark: [94, 111, 0x8cb8ee], light: [34, 25, 0x1f5cb0] },
  type: { dark: [36, 116, 0x86c8d2], light: [36, 24, 0x106880] },
} as const satisfies Record<string, Record<ThemeName, Color>>;

/** The 256 colours have no quiet dark red or green, so there a changed line is grey. */
const PAPERS = {
  selected: { dark: [7, 238, 0x33414b], light: [7, 253, 0xd5e7e6] },
  /** Behind the user's own words. */
  band: { dark: [7, 236, 0x26343a], light: [7, 254, 0xe2efee] },
  code: { dark: [7, 235, 0x23262d], light: [7, 255, 0xf2f4f6] },
  /** Behind a turn's receipt. */
  receipt: { dark: [7, 236, 0x282c34], light: [7, 255, 0xeef0f3] },
  /** What a search has found. */
  match: { dark: [7, 58, 0x6b5a1e], light: [7, 228, 0xffe98a] },
  addedLine: { dark: [32, 236, 0x1b3324], light: [32, 194, 0xe3f6e6] },
  removedLine: { dark: [31, 235, 0x3d2125], light: [31, 224, 0xfdeaea] },
  addedWord: { dark: [7, 22, 0x275a38], light: [7, 157, 0xb0e8bc] },
  removedWord: { dark: [7, 52, 0x6e2f36], light: [7, 217, 0xf8c0c0] },
} as const satisfies Record<string, Record<ThemeName, Color>>;

export type ColorName = keyof typeof INKS;

type Emphasis = 'bold' | 'italic' | 'underline' | 'inverse' | 'strike';

/** Styles nest: where an inner one ends, the outer one resumes. */
export interface Theme extends Record<keyof typeof INKS | keyof typeof PAPERS | Emphasis, Style> {
  readonly name: ThemeName;
  readonly depth: ColorDepth;
  /** Whether its rows go through the painter, and so may hold marks and be padded with a tint. */
  readonly painted: boolean;
  /** Makes text a link to a web address or a file, where it is painted on a terminal with 256 colours or more. */
  link(text: string, target: string): string;
  /** A text colour as Ink's `color` and `borderColor` take it; undefined when there is no colour. */
  color(name: ColorName): string | undefined;
  /** Behind a selected row. Undefined with 16 colours or none, where there is no quiet one. */
  readonly selectedBackground: string | undefined;
}

export function plain(text: string): string {
  return text;
}

function style(opener: string | number, closer: number): Style {
  const open = `\x1b[${opener}m`;
  const close = `\x1b[${closer}m`;
  return (text: string): string => text && open + text.replaceAll(close, close + open) + close;
}

function colorStyle([basic, indexed, rgb]: Color, layer: 38 | 48, depth: ColorDepth): Style {
  if (depth === 0) return plain;
  if (depth === 4) return style(basic, basic === 7 ? 27 : 39);
  if (depth === 8) return style(`${layer};5;${indexed}`, layer + 1);
  return style(`${layer};2;${rgb >> 16};${(rgb >> 8) & 255};${rgb & 255}`, layer + 1);
}

const BASIC_NAMES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];

function colorProp([basic, indexed, rgb]: Color, depth: ColorDepth): string | undefined {
  if (depth === 0) return undefined;
  if (depth === 4) return `${BASIC_NAMES[basic % 10]}${basic >= 90 ? 'Bright' : ''}`;
  return depth === 8 ? `ansi256(${indexed})` : `#${rgb.toString(16).padStart(6, '0')}`;
}

export function createTheme(name: ThemeName, depth: ColorDepth, painted: boolean = false): Theme {
  const ink = (key: keyof typeof INKS): Style => colorStyle(INKS[key][name], 38, depth);
  const paper = (key: keyof typeof PAPERS): Style => colorStyle(PAPERS[key][name], 48, depth);
  const emphasis = (opener: number, closer: number): Style => (depth === 0 ? plain : style(opener, closer));
  return {
    name,
    depth,
    painted,
    link: painted && depth > 4 ? linked : plain,
    color: (key: ColorName): string | undefined => colorProp(INKS[key][name], depth),
    selectedBackground: depth > 4 ? colorProp(PAPERS.selected[name], depth) : undefined,
    accent: ink('accent'),
    muted: ink('muted'),
    faint: ink('faint'),
    border: ink('border'),
    success: ink('success'),
    warning: ink('warning'),
    error: ink('error'),
    plan: ink('plan'),
    keyword: ink('keyword'),
    string: ink('string'),
    number: ink('number'),
    title: ink('title'),
    type: ink('type'),
    selected: paper('selected'),
    band: depth > 4 ? paper('band') : plain,
    code: depth > 4 ? paper('code') : plain,
    receipt: depth > 4 ? paper('receipt') : plain,
    match: paper('match'),
    addedLine: paper('addedLine'),
    removedLine: paper('removedLine'),
    addedWord: paper('addedWord'),
    removedWord: paper('removedWord'),
    bold: emphasis(1, 22),
    italic: emphasis(3, 23),
    underline: emphasis(4, 24),
    inverse: emphasis(7, 27),
    strike: emphasis(9, 29),
  };
}

const FORCED_DEPTHS: Record<string, ColorDepth> = { 0: 0, false: 0, 2: 8, 3: 24 };

/** NO_COLOR beats FORCE_COLOR, which beats what the terminal says of itself. */
export function colorDepth(env: Record<string, string | undefined>, isTTY: boolean): ColorDepth {
  if (env.NO_COLOR) return 0;
  const term = env.TERM ?? '';
  if (env.FORCE_COLOR === undefined && (!isTTY || term === 'dumb')) return 0;
  const forced = FORCED_DEPTHS[env.FORCE_COLOR ?? ''];
  if (forced !== undefined) return forced;
  if (/^(truecolor|24bit)$/i.test(env.COLORTERM ?? '') || /direct|kitty|ghostty|alacritty|wezterm/.test(term))
    return 24;
  return term.includes('256') ? 8 : 4;
}
