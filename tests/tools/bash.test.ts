import { expect, test } from 'vitest';
import { bashTool } from '../../src/tools/shell/bash.ts';
import { runTool, toolContext } from '../support/tool-context.ts';

test('a failure gives its exit code, with colour for the user and none for the model', async () => {
  const context = toolContext();
  const coloured = '\x1b[31mred\x1b[0m';
  expect(await runTool(bashTool, { command: String.raw`printf '\033[31mred\033[0m'; exit 2` }, context)).toEqual({
    ok: false,
    text: 'red\n[Exit code 2]',
    display: { kind: 'output', text: coloured, exitCode: 2 },
  });
  expect(context.outputs.join('')).toBe(coloured);
});

test('a silent success says so', async () => {
  expect(await runTool(bashTool, { cmd: 'true' }, toolContext())).toMatchObject({ ok: true, text: '(no output)' });
});

test('a timeout is a failure that states the limit', async () => {
  const result = await runTool(bashTool, { command: 'sleep 600', timeout: '0.05' }, toolContext());
  expect(result).toMatchObject({ ok: false, text: expect.stringContaining('Timed out after 0.05 s') });
});
