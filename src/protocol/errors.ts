/** A failure whose message is fit to show: what happened, to what, and what to do next. */
export class CairnError extends Error {
  readonly exitCode: number = 1;
}

/** Wrong usage or settings. */
export class UsageError extends CairnError {
  override readonly exitCode: number = 2;
}

/** A line starts with a slash, and no command has that name. */
export class UnknownCommandError extends CairnError {}

/** The gate or the user said no. */
export class RefusedError extends CairnError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
