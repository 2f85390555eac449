import fs from 'node:fs';
import path from 'node:path';

const LICENCE = /^(.*[-_.])?(licen[cs]e|copying)/i;
const NOTICE = /^(third[-_]?party[-_]?)?notice/i;
const CODE = /\.([cm]?[jt]sx?|json|map)$/;
const RULE = '='.repeat(80);

/**
 * Each package's folder, with the folders in it that lead to an inlined file: code that a package has taken from
 * another may keep its licence beside it.
 * @param {string} root @param {string[]} inputs @returns {Map<string, Set<string>>}
 */
function packagesOf(root, inputs) {
  /** @type {Map<string, Set<string>>} */
  const packages = new Map();
  for (const input of inputs) {
    const [owner] = /^(.*\/)?node_modules\/(@[^/]+\/)?[^/]+/.exec(input) ?? [];
    if (!owner) continue;
    const home = path.resolve(root, owner);
    const folders = packages.get(home) ?? new Set([home]);
    for (let at = path.dirname(path.resolve(root, input)); at.length > home.length; at = path.dirname(at))
      folders.add(at);
    packages.set(home, folders);
  }
  return packages;
}

/** @param {string} folder @returns {string[]} */
function legalFilesIn(folder) {
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .filter(
      (entry) => entry.isFile() && !CODE.test(entry.name) && (LICENCE.test(entry.name) || NOTICE.test(entry.name)),
    )
    .map((entry) => path.join(folder, entry.name));
}

/** @param {string} home @param {Set<string>} folders @returns {string} */
function sectionFor(home, folders) {
  const { name, version, license, licenses, author } = JSON.parse(fs.readFileSync(`${home}/package.json`, 'utf8'));
  const files = [...folders].flatMap(legalFilesIn).sort();
  const hasText = files.some((file) => path.dirname(file) === home && LICENCE.test(path.basename(file)));
  // Older packages declare an object, or a list of them.
  const declared = [license ?? licenses ?? []].flat().map((each) => each.type ?? each);
  if (!hasText && !declared.length) throw new Error(`${name} names no licence, so it cannot be inlined. Replace it.`);
  const parts = files.map((file) => `--- ${path.relative(home, file)}\n\n${fs.readFileSync(file, 'utf8').trim()}`);
  if (!hasText) parts.unshift(`The package has no licence file. Author: ${author?.name ?? author ?? 'not named'}`);
  return [`${RULE}\n${name} ${version}\nLicence: ${declared.join(' OR ') || 'as below'}\n${RULE}`, ...parts].join(
    '\n\n',
  );
}

/**
 * The licences and notices of every package that one of the bundler's `inputs` belongs to.
 * @param {string} root @param {string[]} inputs @returns {string}
 */
export function licences(root, inputs) {
  const sections = new Set([...packagesOf(root, inputs)].map(([home, folders]) => sectionFor(home, folders)));
  return `${["Cairn's command and library hold code from these packages.", ...[...sections].sort()].join('\n\n')}\n`;
}
