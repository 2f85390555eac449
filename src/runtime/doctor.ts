import fs from 'node:fs';
import { runGit } from '../platform/git/git.ts';
import { messageOf } from '../protocol/errors.ts';
import { diagnose } from '../providers/diagnose.ts';
import type { App } from './cairn.ts';

export interface Finding {
  name: string;
  /** A `note` is worth knowing, and is no fault. */
  status: 'ok' | 'note' | 'failed';
  detail: string;
}

export const FINDING_MARKS: Record<Finding['status'], string> = { ok: '✓', note: '·', failed: '✗' };

function database(app: App): Finding {
  const name = 'database';
  if (app.storeError) return { name, status: 'failed', detail: app.storeError.message };
  let report: string;
  try {
    report = String(app.db.sqlite.pragma('quick_check(1)', { simple: true }));
  } catch (error) {
    report = messageOf(error);
  }
  if (report === 'ok') return { name, status: 'ok', detail: app.paths.database };
  return {
    name,
    status: 'failed',
    detail: `${app.paths.database} is damaged (${report}). Restore it, or move it aside.`,
  };
}

async function git(app: App): Promise<Finding> {
  const result = await runGit(app.project.cwd, ['--version'], { env: app.env }).catch(() => undefined);
  if (result?.ok) return { name: 'git', status: 'ok', detail: result.stdout.trim() };
  return { name: 'git', status: 'note', detail: 'Not found. Install it for the git tool.' };
}

async function sandbox(app: App): Promise<Finding> {
  const name = 'sandbox';
  try {
    const conversation = app.start({ save: false, context: false });
    await conversation.confinement.ready().finally(() => conversation.close());
    if (!conversation.workspace.sandboxed())
      return { name, status: 'note', detail: 'Off. Turn it on with --sandbox or the sandbox setting.' };
    const hosts = typeof app.settings.sandbox === 'object' ? app.settings.sandbox.hosts : undefined;
    return { name, status: 'ok', detail: `On, with ${hosts?.length ? `access to ${hosts.join(', ')}` : 'no network'}` };
  } catch (error) {
    return { name, status: 'failed', detail: messageOf(error) };
  }
}

/** Checks the set-up from the ground up, ending with a real request to the model. */
export async function* examine(app: App, model: string | undefined, signal: AbortSignal): AsyncIterable<Finding> {
  const { settingsFile } = app.paths;
  yield { name: 'node', status: 'ok', detail: `${process.version} on ${process.platform} ${process.arch}` };
  yield {
    name: 'settings',
    status: 'ok',
    detail: fs.existsSync(settingsFile) ? settingsFile : `${settingsFile} (not made yet)`,
  };
  for (const detail of app.settingsWarnings) yield { name: 'settings', status: 'note', detail };
  yield database(app);
  yield await git(app);
  yield await sandbox(app);
  if (app.untrusted.length)
    yield { name: 'trust', status: 'note', detail: `Ignored until you trust the project: ${app.untrusted.join(', ')}` };
  try {
    const { provider, id } = app.providers.model(model);
    for await (const { name, ok, note, detail } of diagnose(app.providers, `${provider}/${id}`, signal))
      yield { name, status: ok ? (note ? 'note' : 'ok') : 'failed', detail };
  } catch (error) {
    yield { name: 'model', status: 'failed', detail: messageOf(error) };
  }
}
