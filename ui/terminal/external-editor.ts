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

function editorOf(env: Environment): string {
  return env.VISUAL || env.EDITOR || 'vi';
}

/** Resolves to whether it ended cleanly. */
async function runEditor(args: string[], env: Environment): Promise<boolean> {
  const editor = editorOf(env);
  const execa = await loadExeca();
  // Through a shell, as git does, because the setting may hold arguments: `code --wait`.
  const { exitCode } = await execa('/bin/sh', ['-c', `${editor} "$@"`, 'sh', ...args], { env, stdio: 'inherit' });
  if (exitCode === NOT_FOUND) throw new CairnError(`The editor "${editor}" was not found. Set $VISUAL or $EDITOR.`);
  return exitCode === 0;
}

/** Each family of editors has its own way to name a line. One that is not known is given the file alone. */
function argumentsFor(editor: string, file: string, line: number): string[] {
  const name = path.basename(editor.trim().split(/\s/, 1)[0] ?? '');
  if (/^(code|code-insiders|codium|cursor|windsurf)$/.test(name)) return ['--goto', `${file}:${line}`];
  if (/^(subl|zed|hx)$/.test(name)) return [`${file}:${line}`];
  return /^([gmn]?vim?|nano|pico|emacs|emacsclient|micro|kak|joe|mg|gedit)$/.test(name) ? [`+${line}`, file] : [file];
}

/** Opens a file at a line in the user's editor, which needs the terminal to itself. */
export async function editFile(file: string, line: number, env: Environment): Promise<void> {
  const editor = editorOf(env);
  if (!(await runEditor(argumentsFor(editor, file, line), env)))
    throw new CairnError(`The editor "${editor}" did not finish cleanly.`);
}

/** Opens the text in the user's editor, which needs the terminal to itself. */
export async function editText(text: string, env: Environment): Promise<string> {
  const editor = editorOf(env);
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'cairn-edit-'));
  const file = path.join(folder, 'draft.md');
  try {
    await fs.writeFile(file, text);
    if (!(await runEditor([file], env)))
      throw new CairnError(`The editor "${editor}" did not finish cleanly, so the text is unchanged.`);
    if (!existsSync(file)) throw new CairnError(`The editor "${editor}" removed the file, so the text is unchanged.`);
    const edited = decode(await fs.readFile(file));
    return text.endsWith('\n') ? edited : edited.replace(/\n$/, '');
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}
