import type { Command } from 'commander';
import { LiveCairn } from '../../../src/runtime/cairn.ts';
import { examine, FINDING_MARKS, type Finding } from '../../../src/runtime/doctor.ts';
import type { Flags } from '../flags.ts';
import { cairnOptions } from '../open.ts';
import { print, printJson } from '../output.ts';
import { stopOnSignal } from '../signals.ts';

const NAME_COLUMNS = 12;

export function define(command: Command): void {
  command.action(async () => {
    const flags = command.optsWithGlobals<Flags>();
    const cairn = new LiveCairn(cairnOptions(flags));
    const findings: Finding[] = [];
    for await (const finding of examine(
      cairn.project,
      (options) => cairn.start(options),
      flags.model?.at(-1),
      stopOnSignal(),
    )) {
      findings.push(finding);
      if (!flags.json) print(`${FINDING_MARKS[finding.status]} ${finding.name.padEnd(NAME_COLUMNS)} ${finding.detail}`);
    }
    await cairn.close();
    if (flags.json) printJson(findings);
    if (findings.some(({ status }) => status === 'failed')) process.exitCode = 1;
  });
}
