/** How a program that only reads takes its arguments. Lists of flags are separated by spaces. */
export interface ReadProgram {
  /** What it shows of the paths that it is given. With `nothing`, its arguments are not paths. */
  shows: 'nothing' | 'names' | 'contents';
  /** Flags that write, run a program, follow links or read a file that is named elsewhere. */
  unsafe?: string;
  /** The only flags that it may be given, besides those that take a value. */
  only?: string;
  /** Flags that take a value which is not a path. */
  valued?: string;
  /** The first operand is a pattern, unless one of these flags is given. */
  patternUnless?: string;
  /** It looks into folders: always, or with one of these flags. */
  recurses?: true | string;
  /** Flags with which it follows the links that it finds in folders. */
  follows?: true | string;
  /** It skips hidden files, unless one of these flags is given. */
  hiddenOnlyWith?: string;
  /** Flags with which it shows only names. */
  namesWith?: string;
  /** One of these flags must be given, if there is an operand. */
  operandsNeed?: string;
  /** What its operands must look like, joined by NUL. */
  operands?: RegExp;
}

const each = (names: string, program: ReadProgram): Array<[string, ReadProgram]> =>
  names.split(' ').map((name) => [name, program]);

const NO_OPERANDS = /^$/;
const SED_ADDRESS = String.raw`(\d+|\$|/[^/\\[\0\n]*/)`;
const SED_PRINT = String.raw`\s*${SED_ADDRESS}(,(${SED_ADDRESS}|\+\d+))?[pq]`;

const GREP: ReadProgram = {
  shows: 'contents',
  unsafe: '-f --file --exclude-from -d --directories -S',
  valued: '-e --regexp -A -B -C -m --max-count --after-context --before-context --include --exclude --exclude-dir',
  patternUnless: '-e --regexp',
  recurses: '-r -R --recursive --dereference-recursive',
  follows: '-R --dereference-recursive',
};

export const READ_PROGRAMS = new Map<string, ReadProgram>([
  ...each('echo pwd true false : whoami id uname nproc basename dirname tr seq sleep which type', { shows: 'nothing' }),
  ...each('cat tac nl rev comm cmp paste fold od', { shows: 'contents' }),
  ...each('head tail', { shows: 'contents', valued: '-n -c --lines --bytes' }),
  ...each('md5sum sha1sum sha256sum shasum', { shows: 'names', unsafe: '-c --check' }),
  ...each('cd stat realpath readlink', { shows: 'names' }),
  ...each('test [', { shows: 'names', unsafe: '-v -R' }),
  ...each('grep egrep fgrep', GREP),
  ...each('fd fdfind', {
    shows: 'names',
    unsafe: '-x -X --exec --exec-batch -L --follow -C --base-directory --search-path --ignore-file',
    valued: '-e --extension -t --type -d --max-depth -E --exclude',
    patternUnless: '',
  }),
  ['printf', { shows: 'nothing', unsafe: '-v', operands: /^(?![^\0]*%[^a-zA-Z%]*[hjlLtz]*n)/ }],
  ['date', { shows: 'nothing', unsafe: '-s --set -f --file -r --reference', operands: /^(\+[^\0]*)?$/ }],
  ['ls', { shows: 'names', unsafe: '-L --dereference', valued: '--ignore' }],
  ['wc', { shows: 'names', unsafe: '--files0-from' }],
  ['du', { shows: 'names', unsafe: '--files0-from -X --exclude-from -L --dereference', valued: '-d --exclude' }],
  ['tree', { shows: 'names', unsafe: '-o -R -l -H --fromfile --fromtabfile --gitfile --infofile' }],
  ['file', { shows: 'names', unsafe: '-C --compile -f --files-from -m -M --magic-file -z -Z --uncompress' }],
  ['cut', { shows: 'contents', valued: '-d -f -c -b --delimiter --fields' }],
  ['column', { shows: 'contents', valued: '-s' }],
  ['uniq', { shows: 'contents', valued: '-f -s -w', operands: /^[^\0]*$/ }],
  [
    'sort',
    {
      shows: 'contents',
      unsafe: '-o --output -T --temporary-directory --compress-program --files0-from --random-source',
      valued: '-k -t --key --field-separator',
    },
  ],
  [
    'diff',
    {
      shows: 'contents',
      unsafe: '-X --exclude-from -l --paginate',
      valued: '-x --exclude',
      recurses: true,
      follows: true,
    },
  ],
  [
    'sed',
    {
      shows: 'contents',
      unsafe: '-i -I --in-place -e --expression -f --file -l --line-length',
      patternUnless: '',
      operands: new RegExp(`^${SED_PRINT}(;${SED_PRINT})*;?(\\0|$)`),
    },
  ],
  [
    'jq',
    {
      shows: 'contents',
      unsafe: '-f --from-file -L --library-path --rawfile --slurpfile --argfile --run-tests --arg --argjson',
      valued: '--indent',
      patternUnless: '',
      operands: /^(?![^\0]*(?<![.\w])(env|ENV|import|include|modulemeta)\b)/,
    },
  ],
  [
    'rg',
    {
      shows: 'contents',
      unsafe: '--pre --pre-glob --hostname-bin -z --search-zip -f --file --ignore-file',
      valued:
        '-e --regexp -g --glob --iglob -t --type -T --type-not --type-add --type-clear -A -B -C --context ' +
        '--after-context --before-context -m --max-count -M --max-columns -d --max-depth --maxdepth --max-filesize ' +
        '-r --replace -j --threads -E --encoding --color --colors --sort --sortr --engine --context-separator ' +
        '--path-separator --field-match-separator --field-context-separator --dfa-size-limit --regex-size-limit ' +
        '--hyperlink-format',
      patternUnless: '-e --regexp --files',
      namesWith: '--files',
      recurses: true,
      follows: '-L --follow',
      hiddenOnlyWith: '-. --hidden -u --unrestricted -g --glob --iglob -t --type',
    },
  ],
]);

/** Not `yarn`, `pnpm`, `cargo` or `go`, which first run or fetch whatever version the project's files name. */
export const VERSION_QUERIES: ReadonlySet<string> = new Set([
  ...'git node npm python python3 ruby perl java gcc clang make bash zsh rg jq sed'
    .split(' ')
    .map((name) => `${name} --version`),
  ...['git version', 'node -v', 'npm -v', 'python -V', 'python3 -V', 'ruby -v', 'java -version'],
]);

const GIT_UNSAFE = '--output --ext-diff --no-index -O --show-signature --help';
const GIT_VALUED = '--grep --author --since --until --date';
const GIT_PATCH =
  '-p -u -U -L -c --patch-with-stat --patch-with-raw --unified --cc --dd --binary --diff-merges --remerge-diff --check';
const GIT_HISTORY = { unsafe: GIT_UNSAFE, valued: `${GIT_VALUED} -S -G` };

/** Subcommands of git. Here `recurses` means that it can show any tracked file. */
export const GIT_READS = new Map<string, ReadProgram>([
  ...each('status rev-parse rev-list merge-base describe shortlog ls-tree show-ref check-ignore', {
    shows: 'names',
    unsafe: '--output --help -v --verbose',
  }),
  ...each('diff show', { shows: 'contents', ...GIT_HISTORY, recurses: true }),
  ...each('log reflog', { shows: 'contents', ...GIT_HISTORY, recurses: GIT_PATCH }),
  ['cat-file', { shows: 'contents', only: '-p -t -s -e', recurses: '-p', operandsNeed: '-p -t -s -e' }],
  [
    'config',
    {
      shows: 'nothing',
      only: '--get --get-all --local --global --bool --int --show-origin --show-scope',
      // One name, since a second operand is a value to set, and none that tends to hold a secret.
      operands: /^(?!.*(token|pass|secret|header|credential|key))[\w-]+\.[^\0\n]+$/i,
    },
  ],
  ['blame', { shows: 'contents', unsafe: `${GIT_UNSAFE} --contents -S --ignore-revs-file`, valued: '-L' }],
  ['ls-files', { shows: 'names', unsafe: '-X --exclude-from --help' }],
  ['grep', { ...GREP, unsafe: `${GIT_UNSAFE} -f --open-files-in-pager --untracked`, recurses: true, follows: '' }],
  [
    'branch',
    {
      shows: 'nothing',
      only: '-a -r -v -l --all --remotes --verbose --list --show-current --contains --merged --no-merged --no-color',
      valued: '--sort --format',
      operandsNeed: '-l --list --contains --merged --no-merged',
    },
  ],
  ['tag', { shows: 'nothing', only: '-l --list', valued: '--sort --format', operandsNeed: '-l --list' }],
  ['remote', { shows: 'nothing', unsafe: '--help', operands: NO_OPERANDS }],
  ...each('stash worktree', { shows: 'nothing', unsafe: `${GIT_UNSAFE} -p -u -U --patch`, operands: /^list$/ }),
]);

/** Tests and actions of `find` that only read, with how many values each takes. */
export const FIND_TESTS = new Map<string, number>([
  ...'( ) ! -o -or -a -and -not -print -print0 -prune -empty -ls -quit -depth -xdev -executable -readable -true -false'
    .split(' ')
    .map((name): [string, number] => [name, 0]),
  ...'-name -iname -path -ipath -wholename -regex -iregex -regextype -type -maxdepth -mindepth -size -mtime -mmin -newer -perm -user -printf'
    .split(' ')
    .map((name): [string, number] => [name, 1]),
]);
