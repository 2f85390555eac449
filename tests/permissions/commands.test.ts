import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gateOn } from '../support/gate.ts';

const lines = (text) => text.raw[0].trim().split('\n');

test.each([
  ...lines`
cd src && git status | head
cd src && cat ../a.txt; cat ../a.txt
(cd src; ls); cat a.txt
ls -la 2>&1 >/dev/null
echo "a; touch x" 'b && c' $?
git --no-pager log --oneline -5 main..HEAD -- src
git -C src diff --stat HEAD~1
git show HEAD:a.txt; git blame -L 1,5 a.txt; git branch -a; git stash list; git remote -v
rg -n '/api/' -g '*.ts' src
grep -Rn --include=*.ts --exclude=x -A 3 /etc/ .
find . -name '*.ts' -not -path './x/*' | sort | uniq -c
sed -n '1,20p' src/*.ts; sed -n '/a/,$p' a.txt
cat src/{b,deep/c}.ts | cut -d / -f 2 | tr / _ | wc -l
jq -r '.env.name' < a.txt
git --version; node --version; python3 -V
git reflog -5; git reflog show main; git cat-file -p HEAD
git config --get core.bare; git config user.name
sed -n -e '1,5p' -e 9p a.txt; sed -ne 1p a.txt
find . -name '*.ts' | xargs wc -l | sort -n; git ls-files -z | xargs -0 wc
[ -f a.txt ] && diff a.txt src/b.ts || which node
if test -d src; then tree -L 2; du -sh src; fi`,
])('%s is a read', async (command) => {
  expect(await gateOn().gate.decide('bash', { command }, 'plan')).toEqual({ verdict: 'run', readOnly: true });
});

test.each([
  ...lines`
echo hi > f
ls >& f
{ ls; } >> f
find . -delete
find . -exec rm {} +
sort -o f a.txt
sort -rof a.txt
sort --out=f a.txt
uniq a.txt f
sed -i s/a/b/ a.txt
sed -n '1p;w f' a.txt
sed -n 1p -e 'w f' a.txt
sed -n -e 1p -i a.txt
sed -n -e 1p -e 'w f' a.txt
sed -n -e 1p ../x
sed -n -e 1p --expression='w f' a.txt
node --version x.js
yarn --version
git reflog expire --all
git config user.name me
git config --unset user.name
git config edit
git config --get http.extraHeader
git config -f ../x --get a.b
git cat-file --textconv HEAD:a.txt
find . | xargs rm
find . | xargs cat
find .. | xargs wc -l
find . -printf /etc/hosts | xargs wc
find . | xargs wc < a.txt
echo /etc/hosts | xargs wc -l
git -c core.pager=x log
git diff --output=f
git diff --src-prefix -- --output=f
git branch new
git branch -D old
git tag -m -l v1
git stash
rg --pre ./x a
fd -Hx rm
jq -n env
printf -v PATH x
X=1 ls
PATH=.; ls
for PATH in .; do ls; done
ls() { pwd; }; ls
echo $TOKEN
echo $((x))
./ls
cat ~/secret.txt
cat ~root/x
cat $HOME/secret.txt
cat {a.txt,../x}
cat ../*
cat < /etc/hosts
cat out/secret.txt
cat o*/secret.txt
cat out/../x
grep -R s .
grep -e x /etc/hosts
cd; ls
cd .. && ls
cd missing; cat ../a.txt
(cd src); cat ../a.txt
cd src | cat ../a.txt
false && cd src; cat ../a.txt
git -C .. status
cd bare && git status
ls "unclosed
ls )`,
  'cat <<E\n$(touch x)\nE',
  `cat ${'x'.repeat(300)}`,
])('%s is not a read', async (command) => {
  const { root, home, shell } = gateOn({ files: { 'bare/HEAD': '' } });
  fs.symlinkSync(home, `${root}/out`);
  expect([await shell(command, 'edits'), await shell(command, 'plan')]).toEqual(['ask', 'refuse']);
});

test('a file whose name is a flag cannot turn a glob into a write', async () => {
  expect(await gateOn({ files: { '-of': '' } }).shell('sort *')).toBe('ask');
});

test.each([
  ['git', 'run'],
  ['git commit -m "a; b" && "git" push 2>&1 | tail -3', 'run'],
  ['gitk', 'ask'],
  ['git status && touch x', 'ask'],
  ['git log $(touch x)', 'ask'],
  ['git log `touch x`', 'ask'],
  ['git status\ntouch x', 'ask'],
  ['git status > f', 'ask'],
  ['git status > logs/f', 'run'],
  ['GIT_SSH=x git fetch', 'ask'],
  ['git status; if', 'ask'],
])('with git and edits in logs allowed, %j will %s', async (command, expected) => {
  expect(await gateOn({ allow: ['bash(git *)', 'edit(logs/**)'] }).shell(command)).toBe(expected);
});

test.each(lines`
ls | (echo $(rm x))
/bin/rm x
\rm x
env A=1 sudo -u me timeout 5 nohup rm x
ls | xargs -n 1 rm
find . -exec rm {} +
bash -lc 'ls; sh -c "rm x"'
eval rm x
git -C src push origin
cat .env
cat .e*
cat "$PWD/.env"
cd src && head ../.env
base64 < .env
cp .env copy
git show HEAD:.env
git cat-file -p HEAD:.env
sed -n -e 1p .env
echo x > src/b.ts
sed -i s/a/b/ src/b.ts
mv src lib`)('deny rules refuse %s even in auto mode', async (command) => {
  const deny = ['bash(rm *)', 'bash(git push *)', 'read(.env*)', 'edit(b.ts)'];
  expect(await gateOn({ allow: ['bash'], deny, files: { '.env': '' } }).shell(command, 'auto')).toBe('refuse');
});

test('auto mode asks only when a denied command could be hiding', async () => {
  const { shell } = gateOn({ deny: ['bash(rm *)', 'read(.env)'] });
  expect(await shell('$x file', 'auto')).toBe('ask');
  expect(await shell(`git commit -m "rm .env ${'x'.repeat(300)}/.."; echo .env >> .gitignore`, 'auto')).toBe('run');
  expect(await gateOn().shell('$x file', 'auto')).toBe('run');
});

test('a search is a read only when it cannot reach a denied file', async () => {
  const { root, shell } = gateOn({ deny: ['read(.env*)'], files: { '.env': '' } });
  execFileSync('git', ['init', '-q'], { cwd: root });
  for (const command of ['grep -r x src', 'rg x', 'git diff', 'ls -a', 'grep .env a.txt']) {
    expect(await shell(command), command).toBe('run');
  }
  execFileSync('git', ['add', '-f', '.env'], { cwd: root });
  for (const command of ['grep -r x', 'grep -r x .', 'rg --hidden x', 'git diff', 'git log --patch']) {
    expect(await shell(command), command).toBe('ask');
  }
});

test.each([
  ['npm install zod && npm test', ['npm install *', 'npm test *']],
  ['cd src && npm run build -- --watch | tail', ['npm run build *']],
  ['mkdir -p x', ['mkdir *']],
  ['CI=1 cargo test', ['CI=1 cargo test *']],
  ['git commit -m "$(date +%s)"', ['git commit *']],
  ['git -c a=b log', ['git -c a=b log']],
  ['git push origin', ['git push origin']],
  ['npx tsc && rm -rf dist/*', ['npx tsc', 'rm -rf dist/\\*']],
  [`python3.12 -c 'print("\\n")'`, [`python3.12 -c 'print("\\\\n")'`]],
  ['echo ls | sh', ['echo ls | sh']],
  ['make > log', ['make > log']],
  ['rm $x', ['rm $x']],
])('"Always" for %s saves %j, after which it runs', async (command, patterns) => {
  const { gate, rules, shell } = gateOn();
  const decision = await gate.decide('bash', { command }, 'manual');
  expect(decision).toMatchObject({ title: 'Run this command?', rules: patterns.map((pattern) => `bash(${pattern})`) });
  rules.allow.push(...decision.rules);
  expect(await shell(command)).toBe('run');
});

test('a saved exact command matches only itself, and a script is never saved', async () => {
  const { gate, rules, shell } = gateOn();
  rules.allow.push(...(await gate.decide('bash', { command: 'rm -rf *' }, 'manual')).rules);
  expect([await shell('rm -rf *'), await shell('rm -rf src'), await shell('rm -rf')]).toEqual(['run', 'ask', 'ask']);
  expect((await gate.decide('bash', { command: 'python3 <<E\nprint(1)\nE' }, 'manual')).rules).toEqual([]);
});

test('no compound command with a part that is not allowed runs unasked', async () => {
  const { shell } = gateOn({ allow: ['bash(git *)'] });
  const wrappers = [
    ...['&&', '||', ';', '|', '&', '\n'].flatMap((op) => [(x) => `ls ${op} ${x}`, (x) => `${x} ${op} git add .`]),
    (x) => `( ${x} )`,
    (x) => `{ ${x}; }`,
    (x) => `git log "$( ${x} )"`,
    (x) => `git diff <( ${x} )`,
    (x) => `git log \${a:-$( ${x} )}`,
    (x) => `git apply <<< "$( ${x} )"`,
    (x) => `if ${x}; then pwd; fi`,
    (x) => `for f in a; do ${x}; done`,
    (x) => `case a in a) ${x};; esac`,
  ];
  const shapes = fc.array(fc.constantFrom(...wrappers), { maxLength: 5 });
  const parts = fc.constantFrom('touch x', 'ls > f', 'X=1 ls', 'cat /etc/hosts');
  await fc.assert(
    fc.asyncProperty(shapes, parts, async (shape, part) => {
      const around = (inner) => shape.reduce((command, wrap) => wrap(command), inner);
      expect(await shell(around('git fetch'))).toBe('run');
      expect(await shell(around(part))).toBe('ask');
    }),
    { seed: 7, numRuns: 300 },
  );
});
