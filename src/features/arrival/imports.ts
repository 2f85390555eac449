import fs from 'node:fs';
import path from 'node:path';
import { Bounds } from '../../config/catalogue/bounds.ts';
import { maskSecrets } from '../../config/secret-patterns.ts';
import { messageOf } from '../../protocol/errors.ts';
import { plural } from '../../protocol/wording.ts';
import { loadRulesImport, RULE_SOURCES, RULES_IN_PLACE } from '../instructions/index.ts';
import type { ImportHost } from './host.ts';
import { type ImportItem, type ImportScope, shownPath } from './item.ts';
import { sessionFolders, userRuleSources } from './places.ts';
import { countWaitingSessions } from './sessions/import-sessions.ts';
import { importSettings } from './settings/import-settings.ts';
import { surveySkills } from './skills.ts';

export interface ImportOptions {
  /** Also takes what the user has set up for every project, into the user's own settings. That needs no trust. */
  user?: boolean;
  /** Leaves `CLAUDE.md`, which is read where it is, out of `AGENTS.md`. */
  leaveRead?: boolean;
}

type Plan = [scope: ImportScope, folder: string, sources: string[]];

const READ_IN_PLACE = [...RULES_IN_PLACE, 'CLAUDE.local.md', 'AGENTS.override.md', '.claude/rules'];
const ALSO_IN_PLACE = ['.claude/agents', '.mcp.json'];

async function importInstructions(
  host: ImportHost,
  scopes: readonly ImportScope[],
  leaveRead: boolean,
): Promise<ImportItem[]> {
  const { folderToImport, importRules } = await loadRulesImport();
  const { project } = host;
  const bounds = new Bounds(host);
  // A CLAUDE.md is read in every folder, and only the nearest is copied.
  const nearest = leaveRead ? undefined : folderToImport(bounds, RULE_SOURCES);
  const own = userRuleSources(project.env);
  const sourcesIn = (folder: string): string[] =>
    RULE_SOURCES.filter((name) => folder === nearest || !RULES_IN_PLACE.includes(name))
      .map((name) => path.join(folder, name))
      .filter((file) => !own.includes(file));
  const plans: Plan[] = [
    ...bounds.folders.map((folder): Plan => ['project', folder, sourcesIn(folder)]),
    ['user', project.paths.config, own],
  ];
  return plans.flatMap(([scope, at, sources]): ImportItem[] => {
    const common = { kind: 'instructions', scope, target: path.join(at, 'AGENTS.md') } as const;
    const save = scopes.includes(scope);
    try {
      return importRules({ folder: at, sources, source: scope, save }, bounds).map(({ file, status, reason }) => {
        const waits = !save && (status === 'added' || status === 'updated');
        return { ...common, path: shownPath(project, file), status: waits ? 'waiting' : status, reason };
      });
    } catch (error) {
      return [{ ...common, path: shownPath(project, common.target), status: 'failed', reason: messageOf(error) }];
    }
  });
}

function inPlace({ project }: ImportHost): ImportItem[] {
  const present = (kind: ImportItem['kind'], names: string[]): ImportItem[] =>
    project.folders
      .flatMap((folder) => names.map((name) => path.join(folder, name)))
      .filter((file) => fs.existsSync(file) && !project.untrusted.includes(path.relative(project.cwd, file)))
      .map((file) => ({ kind, scope: 'project', path: shownPath(project, file), status: 'in use' }));
  const refused = project
    .profiles()
    .problems.filter((problem) => problem.path.includes('/.claude/'))
    .map(
      ({ path: file, source, reason }): ImportItem => ({
        kind: 'other',
        scope: source === 'user' ? 'user' : 'project',
        path: shownPath(project, file),
        status: 'skipped',
        reason: `${reason}.`,
      }),
    );
  return [...present('instructions', READ_IN_PLACE), ...present('other', ALSO_IN_PLACE), ...refused];
}

async function sessions({ project }: ImportHost, atStart: boolean): Promise<ImportItem[]> {
  const [counts, folders] = [await countWaitingSessions(project, atStart), sessionFolders(project.env)];
  return (['claude', 'codex'] as const)
    .filter((agent) => counts[agent] > 0)
    .map((agent) => ({
      kind: 'sessions',
      scope: 'project',
      path: shownPath(project, folders[agent]),
      what: plural(counts[agent], 'session'),
      status: 'waiting',
    }));
}

function masked({ project }: ImportHost, items: ImportItem[]): ImportItem[] {
  return project.mask(items).map((item) => (item.what ? { ...item, what: maskSecrets(item.what) } : item));
}

/** All that other agents have here, and what Cairn makes of each. It changes nothing. */
export async function survey(host: ImportHost, atStart = false): Promise<ImportItem[]> {
  const found = [
    await importInstructions(host, [], true),
    await importSettings(host, []),
    await sessions(host, atStart),
  ];
  return masked(host, [...inPlace(host), ...found.flat(), ...surveySkills(host)]);
}

/** Copies instructions and settings into Cairn's own files, and changes none of the other agent's. Sessions stay. */
export async function importFiles(
  host: ImportHost,
  { user, leaveRead = false }: ImportOptions = {},
): Promise<ImportItem[]> {
  const scopes: ImportScope[] = user ? ['project', 'user'] : ['project'];
  const items = [...(await importInstructions(host, scopes, leaveRead)), ...(await importSettings(host, scopes))];
  return masked(
    host,
    items.filter(({ status }) => status !== 'in use'),
  );
}
