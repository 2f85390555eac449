import { runGit } from '../../platform/git/git.ts';
import { currentBranch, findRepository } from '../../platform/git/repository.ts';
import type { FileDiff } from '../../protocol/display.ts';
import type { Environment } from '../../protocol/environment.ts';
import { CairnError } from '../../protocol/errors.ts';

export const MAX_COMPARED_BYTES = 20 * 1024 * 1024;
const TRUNKS = ['origin/HEAD', 'main', 'master', 'trunk', 'develop', 'origin/main', 'origin/master'];
const BLOBS_AT_ONCE = 64;
const RAW_ENTRY = /:(\d+) \d+ (\w+) \w+ (?:R\d*\0([^\0]*)|([A-Z]))\0([^\0]*)\0/gy;

export interface GitEntry extends Pick<FileDiff, 'path' | 'status' | 'from'> {
  /** Absent when the base has no such file. */
  blob?: string;
  executable?: boolean;
  /** What it was in the base, if not a file. */
  kind?: string;
}

type Git = (args: string[], input?: string) => Promise<string | undefined>;

/** The nearest commit that the branch shares with a trunk. On a trunk with no remote, that is its last commit. */
async function forkPoint(git: Git, branch: string | undefined): Promise<{ commit: string; name: string }> {
  const head = (await git(['rev-parse', '--verify', '--quiet', 'HEAD']))?.trim();
  if (!head)
    return { commit: (await git(['hash-object', '-t', 'tree', '--stdin'], ''))?.trim() ?? '', name: 'nothing' };
  const refs = (await git(['for-each-ref', '--format=%(refname)', ...TRUNKS.map(refOf)]))?.split('\n') ?? [];
  const onTrunk = TRUNKS.includes(branch ?? '');
  const trunks = TRUNKS.filter((name) => refs.includes(refOf(name)) && (!onTrunk || name.startsWith('origin/')));
  const commit = trunks.length > 0 ? (await git(['merge-base', head, ...trunks.map(refOf)]))?.trim() : undefined;
  if (!commit) return { commit: head, name: 'its last commit' };
  const holders = await git(['for-each-ref', '--format=%(refname)', '--contains', commit, ...trunks.map(refOf)]);
  const name = trunks.find((one) => one !== 'origin/HEAD' && holders?.split('\n').includes(refOf(one)));
  return { commit, name: `${name ?? 'origin'} at ${commit.slice(0, 7)}` };
}

function refOf(name: string): string {
  return `refs/${name.startsWith('origin/') ? 'remotes' : 'heads'}/${name}`;
}

/** `--raw` also lists a file that was only touched, which `--numstat` does not. */
function parseDiff(output: string): GitEntry[] {
  const raw = [...output.matchAll(RAW_ENTRY)];
  const counted = output.slice(raw.reduce((length, [text]) => length + text.length, 0));
  const changed = new Set(counted.split('\0').map((field) => field.replace(/^[\d-]+\t[\d-]+\t/, '')));
  return raw.flatMap(([, mode = '', blob, from, letter, path = '']): GitEntry[] => {
    if (!changed.has(path)) return [];
    if (letter === 'A') return [{ path, status: 'added' }];
    const status = from ? 'moved' : letter === 'D' ? 'deleted' : 'modified';
    const kind = { 120000: 'was a link', 160000: 'submodule' }[mode];
    return [{ path, from, status, blob, kind, executable: mode === '100755' }];
  });
}

/** The commit that a branch is compared with: which files differ from it, and what they held. It only reads. */
export class BranchBase {
  private batch = new Map<string, Buffer>();
  private conversions?: Promise<{ autocrlf: string; attributes: Map<string, string> }>;

  private constructor(
    private readonly root: string,
    private readonly env: Environment,
    readonly caption: string,
    readonly entries: GitEntry[],
  ) {}

  static async find(root: string, env: Environment): Promise<BranchBase> {
    const repository = findRepository(root);
    if (!repository) throw new CairnError('This folder is not in a git repository, so it has no branch to review.');
    const branch = currentBranch(repository);
    const git: Git = async (args, input) => {
      const { ok, stdout } = await runGit(root, args, { env, input });
      return ok ? stdout : undefined;
    };
    const { commit, name } = await forkPoint(git, branch);
    const [diff, others] = await Promise.all([
      runGit(root, ['diff', '--raw', '--numstat', '-z', '-M', '--no-abbrev', '--relative', commit, '--'], { env }),
      runGit(root, ['ls-files', '--others', '--exclude-standard', '-z'], { env }),
    ]);
    for (const { ok, truncated, stderr } of [diff, others])
      if (!ok || truncated)
        throw new CairnError(`Git could not list the branch's changes: ${stderr.trim() || 'there are too many.'}`);
    const entries = new Map(parseDiff(diff.stdout).map((entry) => [entry.path, entry]));
    for (const path of others.stdout.split('\0').filter(Boolean)) {
      // One that has only left the index is still compared with the base.
      const known = entries.get(path);
      entries.set(path, known ? { ...known, status: 'modified' } : { path, status: 'added' });
    }
    const sorted = [...entries.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    return new BranchBase(root, env, `${branch ?? 'HEAD'} against ${name}`, sorted);
  }

  /** With the line endings that git would give it. A string says why it cannot be had. */
  async content(entry: GitEntry, now: Buffer | undefined): Promise<Buffer | string | undefined> {
    if (!entry.blob || entry.kind) return entry.kind;
    this.conversions ??= this.readConversions();
    const [{ autocrlf, attributes }, bytes] = await Promise.all([this.conversions, this.blob(entry)]);
    const value = (name: string): string => attributes.get(`${name} ${entry.path}`) ?? '';
    if (['filter', 'working-tree-encoding', 'ident'].some((name) => !['', 'unset'].includes(value(name))))
      return 'git stores it in another form';
    if (!bytes) return 'its old version is too large, or missing';
    const converts = value('text') !== 'unset' && Boolean(value('text') || value('eol') || /true|input/.test(autocrlf));
    const crlf = now ? now.includes('\r\n') : value('eol') ? value('eol') === 'crlf' : autocrlf === 'true';
    if (!converts || !crlf || bytes.includes('\r') || bytes.includes(0)) return bytes;
    return Buffer.from(bytes.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
  }

  private async readConversions(): Promise<{ autocrlf: string; attributes: Map<string, string> }> {
    const { root, env } = this;
    const input = this.entries.map(({ path }) => `${path}\0`).join('');
    const [setting, checked] = await Promise.all([
      runGit(root, ['config', '--type=bool-or-str', 'core.autocrlf'], { env }),
      runGit(root, ['check-attr', '--all', '-z', '--stdin'], { env, input }),
    ]);
    const fields = [...checked.stdout.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)];
    const attributes = new Map(fields.map(([, path, name, value = '']) => [`${name} ${path}`, value]));
    return { autocrlf: setting.stdout.trim(), attributes };
  }

  /** Files are mostly read in order, so one run of git fetches those that follow as well. */
  private async blob(entry: GitEntry): Promise<Buffer | undefined> {
    const { blob = '' } = entry;
    if (this.batch.has(blob)) return this.batch.get(blob);
    const at = this.entries.indexOf(entry);
    const wanted = this.entries.slice(at, at + BLOBS_AT_ONCE).filter((one) => one.blob && !one.kind);
    const input = wanted.map((one) => `${one.blob}\n`).join('');
    const { bytes } = await runGit(this.root, ['cat-file', '--batch'], {
      env: this.env,
      input,
      maxBytes: MAX_COMPARED_BYTES,
    });
    const batch = new Map<string, Buffer>();
    for (let offset = 0, end = bytes.indexOf('\n'); end >= 0; end = bytes.indexOf('\n', offset)) {
      const [name = '', , size] = bytes.toString('latin1', offset, end).split(' ');
      offset = size === undefined ? end + 1 : end + Number(size) + 2;
      if (size !== undefined && offset <= bytes.length) batch.set(name, bytes.subarray(end + 1, offset - 1));
    }
    this.batch = batch;
    return batch.get(blob);
  }
}
