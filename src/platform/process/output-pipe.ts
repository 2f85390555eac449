import { constants, createWriteStream, mkdtempSync, openSync, rmSync, type WriteStream } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runProgram } from './run-program.ts';

export interface OutputPipe {
  reader: Socket;
  /** For the child. The caller closes it. */
  writer: WriteStream;
}

/**
 * Node gives a child sockets, which Linux cannot open by name, so `echo x > /dev/stderr` would fail. This makes a
 * real pipe. Undefined where none is needed or none can be made.
 */
export async function openOutputPipe(): Promise<OutputPipe | undefined> {
  if (process.platform !== 'linux') return undefined;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'cairn-'));
    const path = join(folder, 'output');
    await runProgram('/usr/bin/mkfifo', [path]);
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = createWriteStream(path, { fd: openSync(path, constants.O_WRONLY) });
    return { writer, reader: new Socket({ fd, writable: false }) };
  } catch {
    return undefined;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
