const COMMAND_LINE = /^\/([\p{L}\d][\p{L}\d_:-]*)(?:\s+(.*))?$/su;

/** A slash command's name and arguments. A prompt that starts with a path, such as `/etc/hosts`, is not one. */
export function parseCommandLine(text: string): { name: string; args: string } | undefined {
  const [, name, args = ''] = COMMAND_LINE.exec(text.trim()) ?? [];
  return name ? { name, args } : undefined;
}
