import { createGate } from '../../src/permissions/gate.ts';
import { openWorkspace } from '../../src/platform/workspace.ts';
import { tempDir } from './temp.ts';

const FILES = { 'a.txt': 'a', 'src/b.ts': 'b', 'src/deep/c.ts': 'c' };

/** A gate on a small project, beside a home folder that holds `secret.txt`. */
export function gateOn({ allow = [], deny = [], files = {}, extraDirs = [] } = {}) {
  const root = tempDir({ ...FILES, ...files });
  const home = tempDir({ 'secret.txt': 's' });
  const rules = { allow: [...allow], deny: [...deny] };
  const gate = createGate({ workspace: openWorkspace({ root, extraDirs, env: { HOME: home } }), rules: () => rules });
  const verdict = async (tool, touches, mode = 'manual') => (await gate.decide(tool, touches, mode)).verdict;
  return { root, home, rules, gate, verdict, shell: (command, mode) => verdict('bash', { command }, mode) };
}
