import { existsSync } from 'node:fs';
import * as z from 'zod';
import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import movedNote from './moved.md';

export const LAST_FOLDER = 'choice:folder';

/** A resumed session works where Cairn was started. When that is somewhere new, the user and the model are told. */
export function noticeMove({ session, workspace: { root } }: FeatureContext): Extension['beforeTurn'] {
  const resumed = session.info.messageCount > 0;
  return (turn) => {
    const last = session.get(LAST_FOLDER, z.string()) ?? session.info.cwd;
    if (!resumed || last === root) return;
    session.set(LAST_FOLDER, root);
    const wayBack = existsSync(last) ? ' Use --cwd to resume it there.' : '';
    const text = `This session last worked in ${last}, and now works in ${root}.${wayBack}`;
    turn.record({ type: 'notice', level: 'warning', text });
    turn.note('moved', movedNote);
  };
}
