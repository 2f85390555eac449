import { Bounds } from '../../config/catalogue/bounds.ts';
import type { SourceFolder } from '../../config/catalogue/catalogue.ts';
import { othersInProject, othersOfUser, textFolders } from '../../config/catalogue/sources.ts';
import { loadCustomCommands, loadSkills } from '../skills/index.ts';
import type { ImportHost } from './host.ts';
import { type ImportItem, shownPath } from './item.ts';

const KINDS = [
  { kind: 'skill', folders: 'skills', load: loadSkills },
  { kind: 'command', folders: 'commands', load: loadCustomCommands },
] as const;

/** Other agents' skills and commands load where they are. This says which do, which do not, and what they lose. */
export function surveySkills(host: ImportHost): ImportItem[] {
  const { project } = host;
  const bounds = new Bounds(host);
  return KINDS.flatMap(({ kind, folders, load }) => {
    const foreign = [
      ...othersOfUser(folders, project.env),
      ...bounds.folders.flatMap((at) => othersInProject(folders, at)),
    ];

    function itemsIn(place: SourceFolder): ImportItem[] {
      const { items, problems } = load([place], bounds);
      const scope = place.source === 'user' ? 'user' : 'project';
      const where = { kind, scope, path: shownPath(project, place.folder) } as const;
      const skipped = (what: string, reason: string): ImportItem => ({ ...where, what, status: 'skipped', reason });
      return [
        ...(items.length ? [{ ...where, status: 'in use' } as const] : []),
        ...problems.map(({ path, reason }) => skipped(path.slice(place.folder.length + 1), `Not loaded. ${reason}`)),
        ...items.flatMap(({ name, ignored }) =>
          ignored.map((field) => skipped(name, `Loaded, but "${field}" is ignored.`)),
        ),
      ];
    }

    return textFolders(folders, project, bounds)
      .filter(({ folder }) => foreign.includes(folder))
      .flatMap(itemsIn);
  });
}
