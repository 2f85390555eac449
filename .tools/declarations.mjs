import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import os from 'node:os';
import path from 'node:path';

/** As `tsc` prints them: `from '…'`, `import '…'` and `import('…')`. Comments are matched only to be passed over. */
const SPECIFIER = /\/\*[\s\S]*?\*\/|((?:^(?:import|export|\})[^'"\n;]*\bfrom |^import |\bimport\()['"])([^'"]+)/gm;
/** Recent versions of TypeScript load Node's types only when asked to. */
const NODE_TYPES = '/// <reference types="node" />\n';
const TEXT_MODULE = 'declare const text: string;\nexport default text;\n';

/**
 * Copies `index.d.ts` and all that it leads to, with specifiers that any TypeScript resolves.
 * @param {string} from @param {string} to @param {string[]} installed @returns {string[]} faults
 */
function copyReachable(from, to, installed) {
  /** @type {string[]} */
  const faults = [];
  // It grows while it is walked. Each module has the imports that first led to it.
  const trails = new Map([['index', 'index']]);
  for (const [name, trail] of trails) {
    const source = name.endsWith('.md') ? TEXT_MODULE : fs.readFileSync(path.join(from, `${name}.d.ts`), 'utf8');
    const text = source.replace(SPECIFIER, (whole, lead, specifier) => {
      if (!lead || isBuiltin(specifier)) return whole;
      if (!specifier.startsWith('.')) {
        if (!installed.some((each) => `${specifier}/`.startsWith(`${each}/`)))
          faults.push(`The public types need ${specifier}, which is not under "dependencies": ${trail}`);
        return whole;
      }
      const bare = specifier.replace(/\.[jt]s$/, '');
      const next = path.join(path.dirname(name), bare);
      if (!trails.has(next)) trails.set(next, `${trail} → ${next}`);
      return `${lead}${bare}.js`;
    });
    fs.mkdirSync(path.dirname(path.join(to, name)), { recursive: true });
    fs.writeFileSync(path.join(to, `${name}.d.ts`), name === 'index' ? NODE_TYPES + text : text);
  }
  return faults;
}

/**
 * Writes the library's types to `folder`, and names each package that they need but a user would lack.
 * @param {string} root @param {string} folder @returns {string[]}
 */
export function writeDeclarations(root, folder) {
  const { dependencies } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
  const all = fs.mkdtempSync(path.join(os.tmpdir(), 'cairn-types-'));
  try {
    const tsc = ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json', '--outDir', all];
    // `npm pack` prints the tarball's name on stdout, and nothing else may.
    execFileSync(process.execPath, tsc, { cwd: root, stdio: ['ignore', 2, 2] });
    fs.rmSync(folder, { recursive: true, force: true });
    return copyReachable(all, folder, Object.keys(dependencies));
  } finally {
    fs.rmSync(all, { recursive: true, force: true });
  }
}
