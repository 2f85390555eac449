import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../src/index.ts';
import { CairnError } from '../../src/index.ts';
import { loadExeca } from './programs.ts';

const NOT_FOUND = 127;

/** An editor may save in an encoding and with line endings of its own. */
function decode(bytes: Buffer): string {
  const marked = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return new TextDecoder(marked ?? (isUtf8(bytes) ? 'utf-8' : 'latin1')).decode(bytes).replace(/\r\n?/g, '\n');
}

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
    if (!existsSync(file)) throw new CairnError(`The editor "${editor}" removed the file, so the text is unchanged.`);
    const edited = decode(await fs.readFile(file));
    return text.endsWith('\n') ? edited : edited.replace(/\n$/, '');
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}
