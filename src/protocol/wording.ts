const MOST_NAMED = 6;

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** Trimmed, with each run of white space as one space. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** The first few, and how many more there are. */
export function someOf(
  names: readonly string[],
  { most = MOST_NAMED, separator = ', ' }: { most?: number; separator?: string } = {},
): string {
  const rest = names.length - most;
  return rest > 1 ? `${names.slice(0, most).join(separator)} and ${rest} more` : names.join(separator);
}

/** At most `length` characters, with an ellipsis where it was cut. */
export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\s\ud800-\udbff]$/, '')}…` : text;
}

/** A name that can follow a slash; empty when it has no letter or digit. */
export function commandName(name: string): string {
  return name
    .normalize()
    .replace(/[^\p{L}\d_:-]+/gu, '-')
    .replace(/^[_:-]+|-+$/g, '')
    .slice(0, 64);
}
