import fs from 'node:fs';
import { loadImportReport } from '../../features/arrival/index.ts';
import { loadExtension } from '../../features/extensions/index.ts';
import { runGit } from '../../platform/git/git.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import { diagnose } from '../../providers/diagnose.ts';
import type { Finding } from '../api/services.ts';
import type { LiveProject } from '../project/project.ts';
import type { LiveSession } from '../session/session.ts';

type Start = (options: SessionOptions) => LiveSession;

export const FINDING_MARKS: Record<Finding['status'], string> = { ok: '✓', note: '·', failed: '✗' };

function database(project: LiveProject): Finding {
  const name = 'database';
  if (project.storeError) return { name, status: 'failed', detail: project.storeError.message };
  let report: string;
  try {
    report = String(project.db.sqlite.pragma('quick_check(1)', { simple: true }));
  } catch (error) {
    report = messageOf(error);
  }
  if (report === 'ok') return { name, status: 'ok', detail: project.paths.database };
  return {
    name,
    status: 'failed',
    detail: `${project.paths.database} is damaged (${report}). Restore it, or move it aside.`,
  };
}

async function git(project: LiveProject): Promise<Finding> {
  const result = await runGit(project.cwd, ['--version'], { env: project.env }).catch(() => undefined);
  if (result?.ok) return { name: 'git', status: 'ok', detail: result.stdout.trim() };
  return { name: 'git', status: 'note', detail: 'Not found. Install it for the git tool.' };
}

async function sandbox(project: LiveProject, start: Start): Promise<Finding> {
  const name = 'sandbox';
  try {
    const session = start({ cwd: project.cwd, save: false, context: false });
    await session.confinement.ready().finally(() => session.close());
    if (!session.workspace.sandboxed())
      return { name, status: 'note', detail: 'Off. Turn it on with --sandbox or the sandbox setting.' };
    const hosts = typeof project.settings.sandbox === 'object' ? project.settings.sandbox.hosts : undefined;
    return { name, status: 'ok', detail: `On, with ${hosts?.length ? `access to ${hosts.join(', ')}` : 'no network'}` };
  } catch (error) {
    return { name, status: 'failed', detail: messageOf(error) };
  }
}

async function otherAgents(project: LiveProject, start: Start): Promise<Finding[]> {
  const { commandFor, linesOf } = await loadImportReport();
  const session = start({ cwd: project.cwd, save: false, context: false, agent: undefined, model: undefined });
  const items = await session.importable().finally(() => session.close());
  return linesOf(items).map((line): Finding => {
    const detail = `${line.label}: ${line.text}`;
    if (line.status === 'in use') return { name: 'import', status: 'ok', detail };
    if (line.kind === 'skill' || line.kind === 'command') return { name: 'import', status: 'note', detail };
    const remedy = line.status === 'waiting' ? `Waiting for "${commandFor(line)}".` : 'Not applied.';
    return { name: 'import', status: 'note', detail: `${remedy} ${detail}` };
  });
}

async function extension(file: string): Promise<Finding> {
  try {
    await (await loadExtension(file)).close?.();
    return { name: 'extension', status: 'ok', detail: file };
  } catch (error) {
    return { name: 'extension', status: 'failed', detail: messageOf(error) };
  }
}

/** Checks the set-up from the ground up, ending with a real request to the model. */
export async function* examine(
  project: LiveProject,
  start: Start,
  model: string | undefined,
  signal: AbortSignal,
): AsyncIterable<Finding> {
  const { settingsFile } = project.paths;
  yield { name: 'node', status: 'ok', detail: `${process.version} on ${process.platform} ${process.arch}` };
  yield {
    name: 'settings',
    status: 'ok',
    detail: fs.existsSync(settingsFile) ? settingsFile : `${settingsFile} (not made yet)`,
  };
  for (const detail of project.settingsWarnings) yield { name: 'settings', status: 'note', detail };
  yield database(project);
  yield await git(project);
  yield await sandbox(project, start);
  for (const file of project.extensionFiles) yield await extension(file);
  yield* await otherAgents(project, start);
  if (project.untrusted.length)
    yield {
      name: 'trust',
      status: 'note',
      detail: `Ignored until you trust the project: ${project.untrusted.join(', ')}`,
    };
  try {
    const { provider, id } = project.providers.model(model);
    for await (const { name, ok, note, detail } of diagnose(project.providers, `${provider}/${id}`, signal))
      yield { name, status: ok ? (note ? 'note' : 'ok') : 'failed', detail };
  } catch (error) {
    yield { name: 'model', status: 'failed', detail: messageOf(error) };
  }
}
