const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const AGES = [
  ['y', 365 * DAY],
  ['mo', 30 * DAY],
  ['d', DAY],
  ['h', HOUR],
  ['m', MINUTE],
] as const;

function oneDecimal(value: number): string {
  return String(Math.round(value * 10) / 10);
}

/** 310, 12.4k, 200k, 1.2M. */
export function formatTokens(count: number): string {
  if (count < 1000) return String(Math.round(count));
  if (count < 100_000) return `${oneDecimal(count / 1000)}k`;
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${oneDecimal(count / 1_000_000)}M`;
}

/** 40ms, 1.2s, 18s, 2m 5s, 1h 3m. */
export function formatDuration(ms: number): string {
  if (ms < 100) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 10 * SECOND) return `${oneDecimal(ms / SECOND)}s`;
  const seconds = Math.round(ms / SECOND);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** How long ago, from the milliseconds that have passed: now, 2m, 5h, 3d, 2mo, 1y. */
export function formatAge(elapsedMs: number): string {
  const unit = AGES.find(([, size]) => elapsedMs >= size);
  return unit ? `${Math.floor(elapsedMs / unit[1])}${unit[0]}` : 'now';
}

export function formatCost(dollars: number): string {
  return dollars > 0 && dollars < 0.005 ? '<$0.01' : `$${dollars.toFixed(2)}`;
}

/** `~/shop` for a path inside the home folder. */
export function homeRelative(path: string, home: string): string {
  const base = home.replace(/\/$/, '');
  return base && (path === base || path.startsWith(`${base}/`)) ? `~${path.slice(base.length)}` : path;
}

/** 1 file, 2 files. */
export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** What stands for a long paste. */
export function pasteLabel(text: string): string {
  const lines = text.trimEnd().split('\n').length;
  return `[Pasted ${lines > 1 ? plural(lines, 'line') : plural(text.length, 'character')}]`;
}
