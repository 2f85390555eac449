import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { readPlainText } from '../../src/platform/fs/encoding.ts';
import { loadExeca } from '../../src/platform/process/run-program.ts';
import type { Environment } from '../../src/protocol/environment.ts';
import { CairnError } from '../../src/protocol/errors.ts';

const NOT_FOUND = 127;

/** Opens the text in the user's editor, which needs the terminal to itself. */
export async function editText(text: string, env: Environment): Promise<string> {
  const editor = env.VISUAL || env.EDITOR || 'vi';
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'cairn-edit-'));
  const file = path.join(folder, 'draft.md');
  try {
    await fs.writeFile(file, text);
    const execa = await loadExeca();
    // Through a shell, as git does, because the setting may hold arguments: `code --wait`.
    const { exitCode } = await execa('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { env, stdio: 'inherit' });
    if (exitCode === NOT_FOUND) throw new CairnError(`The editor "${editor}" was not found. Set $VISUAL or $EDITOR.`);
    if (exitCode !== 0)
      throw new CairnError(`The editor "${editor}" did not finish cleanly, so the text is unchanged.`);
    const edited = readPlainText(file, Number.POSITIVE_INFINITY);
    if (edited === undefined)
      throw new CairnError(`The editor "${editor}" removed the file, so the text is unchanged.`);
    return text.endsWith('\n') ? edited : edited.replace(/\n$/, '');
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}
