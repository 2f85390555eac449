import fs from 'node:fs';
import fc from 'fast-check';
import { bash, call } from '../../support/model-server.ts';

/** Of the files that hold this, undo can keep no copy, so they are only ever moved. */
const OPAQUE = 'OPAQUE';
const RULES = '*.ignored/\n';
const NAMES = ['a', 'b', 'big', 'd', 'd/a', 'd/e', 'd/e/b', 'f', 'f/a', 'f/e'];

export const SETTINGS = { undo: { maxFileMb: 0.002 } };
export const PLANT = `mkdir -p d/e/x.ignored f; printf '${RULES}' > .gitignore; echo 1 > a; echo 2 > d/a; echo 3 > d/e/b
  ln a f/a; echo ${OPAQUE} > d/e/x.ignored/rows; yes ${OPAQUE} | head -400 > big; yes ${OPAQUE}2 | head -400 > f/video`;

/** Each is shell for two paths and a word that is used only once. Many fail, on most trees, and so change nothing. */
const SHELL = {
  write: (p, _, word) => `spare ${p} && free ${p} && echo ${word} > ${p}`,
  append: (p, _, word) => `spare ${p} && [ -f ${p} ] && echo ${word} >> ${p}`,
  replace: (p, _, word) => `spare ${p} && sed -i.bak '1s/^/${word} /' ${p} && rm ${p}.bak`,
  remove: (p) => `spare ${p} && rm -r ${p}`,
  folder: (p) => `free ${p} && mkdir ${p}`,
  mode: (p) => `spare ${p} && chmod 700 ${p}`,
  move: (p, q) => `spare ${q} && mv -T ${p} ${q}`,
  rename: (p, q) => `[ ! -e ${q} ] && mv -T ${p} ${q}`,
  swap: (p, q) => `[ -e ${p} -a -e ${q} ] && mv -T ${p} t && { mv -T ${q} ${p}; mv -T t ${q} || mv -nT t ${p}; }`,
  nest: (p) => `[ -e ${p} -a ! -e t ] && mv -T ${p} t && mkdir ${p} && mv t ${p}/a`,
  link: (p, q) => `spare ${p} && spare ${q} && ln -fT ${p} ${q}`,
  symlink: (p, _, word) => `ln -sT /nowhere/${word} ${p}`,
  bringIn: (p, _, word) => `spare ${p} && mv -T ../downloads/${word} ${p}`,
};
const TOOLS = {
  writeTool: (path, _, content) => call('write', { path, content }),
  deleteTool: (path) => call('delete', { path }),
  moveTool: (from, to) => call('move', { from, to }),
};

const name = fc.constantFrom(...NAMES);
const act = (kinds) =>
  fc.record({ kind: fc.noBias(fc.constantFrom(...kinds)), p: fc.noBias(name), q: fc.noBias(name) });
const command = fc.array(act([...Object.keys(SHELL), 'rename', 'rename']), { minLength: 1, maxLength: 4 });
const alone = act([...Object.keys(TOOLS), 'ignore', 'unveil']).map((each) => [each]);
export const turn = fc.array(fc.oneof(command, command, alone), { minLength: 1, maxLength: 4 });

let words = 0;

function holdsOpaque(file) {
  if (!fs.existsSync(file)) return false;
  if (!fs.statSync(file).isDirectory()) return fs.readFileSync(file, 'utf8').includes(OPAQUE);
  return fs.readdirSync(file).some((name) => holdsOpaque(`${file}/${name}`));
}

/** The model's calls for a turn, each decided when its time comes. `last` is added to its last command. */
export function scriptOf(r, calls, last = () => '') {
  const ignored = [];
  const guards = () =>
    `spare() { ! grep -rqs ${OPAQUE} "$1"; }; free() { [ -e "$1" ] || [[ " ${ignored.join(' ')} " != *" $1 "* ]]; }`;
  const shellOf = ({ kind, p, q }) => {
    const word = `${kind}-${++words}-`;
    if (kind === 'bringIn') {
      r.write(`../downloads/${word}`, `${word}\n`);
      fs.utimesSync(r.at(`../downloads/${word}`), 1e9, 1e9);
    }
    if (kind === 'unveil') return `[ ! -e ${q} ] && mv -T "$(find . -name x.ignored)" ${q}`;
    if (kind === 'nest' && ignored.includes(p)) return 'touch .';
    if (kind !== 'ignore') return SHELL[kind](p, q, word);
    ignored.push(p);
    return `echo /${p}/ >> .gitignore`;
  };
  const callOf = (acts) => {
    const [{ kind, p, q }] = acts;
    if (!TOOLS[kind]) return bash([guards(), ...acts.map(shellOf), 'true'].join('\n'));
    const harmful = ignored.length > 0 || (kind !== 'moveTool' && holdsOpaque(r.at(p)));
    return harmful ? bash('true') : TOOLS[kind](p, q, `${kind}-${++words}-\n`);
  };
  return [...calls.map((acts) => () => callOf(acts)), () => bash(`printf '${RULES}' > .gitignore; ${last()}`)];
}
