import type { Command } from 'commander';
import { createCairn, type Finding } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { cairnOptions } from '../open.ts';
import { print, printJson } from '../output.ts';
import { stopOnSignal } from '../signals.ts';

const NAME_COLUMNS = 12;
const MARKS: Record<Finding['status'], string> = { ok: '✓', note: '·', failed: '✗' };

export function define(command: Command): void {
  command.action(async () => {
    const flags = command.optsWithGlobals<Flags>();
    const cairn = await createCairn(cairnOptions(flags));
    const findings: Finding[] = [];
    for await (const finding of cairn.doctor({ model: flags.model?.at(-1), signal: stopOnSignal() })) {
      findings.push(finding);
      if (!flags.json) print(`${MARKS[finding.status]} ${finding.name.padEnd(NAME_COLUMNS)} ${finding.detail}`);
    }
    await cairn.close();
    if (flags.json) printJson(findings);
    if (findings.some(({ status }) => status === 'failed')) process.exitCode = 1;
  });
}
