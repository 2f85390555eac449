/** At most `length` characters, with an ellipsis where it was cut. For columns on a screen, see `truncate`. */
export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\s\ud800-\udbff]$/, '')}…` : text;
}
