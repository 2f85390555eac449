import type { Command } from 'commander';
import { App } from '../../../src/runtime/cairn.ts';
import { examine, FINDING_MARKS, type Finding } from '../../../src/runtime/doctor.ts';
import type { Flags } from '../flags.ts';
import { appOptions } from '../open.ts';
import { print, printJson } from '../output.ts';
import { stopOnSignal } from '../signals.ts';

const NAME_COLUMNS = 12;

export function define(command: Command): void {
  command.action(async () => {
    const flags = command.optsWithGlobals<Flags>();
    const app = new App(appOptions(flags));
    const findings: Finding[] = [];
    for await (const finding of examine(app, flags.model?.at(-1), stopOnSignal())) {
      findings.push(finding);
      if (!flags.json) print(`${FINDING_MARKS[finding.status]} ${finding.name.padEnd(NAME_COLUMNS)} ${finding.detail}`);
    }
    await app.close();
    if (flags.json) printJson(findings);
    if (findings.some(({ status }) => status === 'failed')) process.exitCode = 1;
  });
}
