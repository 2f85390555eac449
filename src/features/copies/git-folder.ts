import fs from 'node:fs';
import path from 'node:path';
import type { Repository } from '../../platform/git/repository.ts';

const SHARED = ['refs', 'reftable', 'packed-refs', 'shallow', 'info'];
const OF_WORKTREE = ['HEAD', 'index'];
/** Only what is needed to read the repository. Its remotes, hooks and work tree stay behind. */
const FORMAT_SETTING = /^\s*(\[(core|extensions)\]|(repositoryformatversion|objectformat|refstorage)\s*=)/i;

/**
 * Gives a copy a repository of its own, for builds that ask git for a version. It borrows the original's objects,
 * which git only reads, so a commit or a checkout in the copy stays there.
 */
export async function lendRepository({ gitDir, commonDir }: Repository, top: string): Promise<void> {
  const own = path.join(top, '.git');
  await fs.promises.rm(own, { recursive: true, force: true });
  for (const folder of ['objects/info', 'refs']) fs.mkdirSync(path.join(own, folder), { recursive: true });
  fs.writeFileSync(path.join(own, 'objects/info/alternates'), `${path.join(commonDir, 'objects')}\n`);
  const sources = [
    ...SHARED.map((name) => path.join(commonDir, name)),
    ...OF_WORKTREE.map((name) => path.join(gitDir, name)),
  ];
  for (const source of sources.filter(fs.existsSync))
    await fs.promises.cp(source, path.join(own, path.basename(source)), { recursive: true, dereference: true });
  const settings = await fs.promises.readFile(path.join(commonDir, 'config'), 'utf8').catch(() => '');
  const kept = settings.split('\n').filter((line) => FORMAT_SETTING.test(line));
  fs.writeFileSync(path.join(own, 'config'), `${kept.join('\n')}\n`);
}
