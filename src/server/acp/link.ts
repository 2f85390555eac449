import type { Readable, Writable } from 'node:stream';

/** The two ends of an editor's connection. */
export interface EditorLink {
  input: Readable;
  output: Writable;
  stop: AbortSignal;
}
