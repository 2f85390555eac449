import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startModel } from '../../support/model-server.ts';
import { project } from '../../support/project.ts';
import { tempDir } from '../../support/temp.ts';
import { type Limits, startProxy } from './proxy.ts';
import { copyPart, grade, LESSONS, loadTasks } from './task.ts';

test.each(loadTasks())('$name fails as it starts, and passes with its solution', (task) => {
  const dir = tempDir();
  copyPart(task, 'starter', dir);
  expect(grade(task, dir).passed).toBe(false);
  copyPart(task, 'solution', dir);
  expect(grade(task, dir)).toEqual({ passed: true, feedback: '' });
});

test('every task is a lesson that Cairn can load', async () => {
  const { env, ok } = await project();
  fs.cpSync(LESSONS, path.join(env.CAIRN_HOME, 'lessons'), { recursive: true });
  const listed = await ok(['lessons', 'list', '--json']);
  for (const { name } of loadTasks()) expect(listed).toContain(`"${name}"`);
});

test.each<[string, Limits, number[]]>([
  ['steps', { steps: 2, replyTokens: 50, outputTokens: 500 }, [50, 50]],
  ['tokens', { steps: 9, replyTokens: 50, outputTokens: 60 }, [50, 20]],
])('the proxy counts a run, sets its sampling, and ends it when it is out of %s', async (reason, limits, allowed) => {
  const model = await startModel();
  model.script = ['one', 'two', 'three'].map((text) => ({ text, usage: { input: 100, output: 40 } }));
  const proxy = await startProxy(`${model.origin}/v1`, { ...limits, temperature: 0 });
  onTestFinished(proxy.close);
  const body = JSON.stringify({
    model: 'm',
    stream: true,
    temperature: 1,
    messages: [{ role: 'user', content: 'hi' }],
  });
  for (const status of [200, 200, 400]) {
    const response = await fetch(`${proxy.baseUrl}/chat/completions`, { method: 'POST', body });
    await response.text();
    expect(response.status).toBe(status);
  }
  expect(proxy.limit.reason).toBe(reason);
  expect(proxy.steps).toMatchObject(['one', 'two'].map((reply) => ({ reply, input: 100, output: 40 })));
  expect(model.requests).toMatchObject(allowed.map((max_tokens) => ({ body: { max_tokens, temperature: 0 } })));
});
