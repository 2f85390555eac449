// The import rules of docs/architecture.md. Type imports and `import()` count like any other.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

/** From the top. A part may import those below it, and those beside it as long as no cycle comes of it. */
const LAYERS = [
  ['ui'],
  ['src/index.ts'],
  ['src/server'],
  ['src/runtime'],
  ['src/features'],
  ['src/tools'],
  ['src/agent'],
  ['src/providers', 'src/permissions', 'src/store', 'src/config'],
  ['src/platform'],
  ['src/protocol'],
];
const MAX_FILES_IN_FOLDER = 20;
const IMPORT = /(?:\bfrom\s+|\bimport\s*\(\s*|^import\s+)'(\.[^']+\.tsx?)'/gm;

/** @param {string} file @param {string} folder */
const within = (file, folder) => file === folder || file.startsWith(`${folder}/`);
/** @param {string} file */
const layerOf = (file) => LAYERS.findIndex((folders) => folders.some((folder) => within(file, folder)));
/** @param {string} file */
const featureOf = (file) => /^src\/features\/[^/]+(?=\/)/.exec(file)?.[0];
/** @param {string} file */
const partOf = (file) => featureOf(file) ?? file.split('/').slice(0, 2).join('/');

/** Why `file` may not import `target`. @param {string} file @param {string} target @returns {string | undefined} */
function objection(file, target) {
  if (layerOf(target) < layerOf(file)) return 'which is in a higher layer';
  if (within(file, 'ui') && within(target, 'src') && target !== 'src/index.ts')
    return 'but ui/ may use only src/index.ts';
  if (within(file, 'src/server') && layerOf(target) > layerOf(file) && layerOf(target) < layerOf('src/platform'))
    if (target !== 'src/runtime/api/index.ts') return 'but a server may use only the API';
  const feature = featureOf(target);
  if (feature && feature !== featureOf(file) && target !== `${feature}/index.ts`)
    return 'but a feature is used only through its index.ts';
}

/** One cycle for each edge that closes one. @param {Map<string, Set<string>>} graph @returns {string[][]} */
function cyclesOf(graph) {
  /** @type {string[][]} */
  const cycles = [];
  const finished = new Set();
  /** @param {string} node @param {string[]} trail */
  const visit = (node, trail) => {
    if (trail.includes(node)) cycles.push([...trail.slice(trail.indexOf(node)), node]);
    else if (!finished.has(node)) {
      for (const next of graph.get(node) ?? []) visit(next, [...trail, node]);
      finished.add(node);
    }
  };
  for (const node of graph.keys()) visit(node, []);
  return cycles;
}

const files = ['src', 'ui']
  .flatMap((top) => readdirSync(top, { recursive: true }).map((name) => `${top}/${name}`))
  .filter((file) => /\.tsx?$/.test(file));
const problems = [];
const fileImports = new Map();
const partImports = new Map();
const folderSizes = new Map();

for (const file of files) {
  const source = readFileSync(file, 'utf8');
  const folder = path.dirname(file);
  const part = partOf(file);
  const targets = new Set([...source.matchAll(IMPORT)].map(([, written = '']) => path.join(folder, written)));
  fileImports.set(file, targets);
  folderSizes.set(folder, (folderSizes.get(folder) ?? 0) + 1);
  if (!partImports.has(part)) partImports.set(part, new Set());
  if (layerOf(file) < 0) problems.push(`${file} is in no layer. Move it, or add its folder to .tools/layers.mjs.`);
  if (within(file, 'src') && /\bprocess\.stdout\b/.test(source))
    problems.push(`${file} prints, but src/ only emits events.`);
  for (const target of targets) {
    const why = objection(file, target);
    if (why) problems.push(`${file} imports ${target}, ${why}.`);
    if (partOf(target) !== part) partImports.get(part).add(partOf(target));
  }
}
for (const cycle of [...cyclesOf(fileImports), ...cyclesOf(partImports)])
  problems.push(`An import cycle: ${cycle.join(' → ')}`);
for (const [folder, size] of folderSizes)
  if (size > MAX_FILES_IN_FOLDER) problems.push(`${folder} holds ${size} modules. Group them into folders.`);

for (const problem of problems) console.error(problem);
process.exitCode = problems.length ? 1 : 0;
