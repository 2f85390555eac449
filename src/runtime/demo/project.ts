import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const BUG = 'sum += item.price;';
export const FIX = 'sum += item.price * item.qty;';

const SCRIPTS = { test: 'node --test', typecheck: 'node --check cart.js' };
const SETTINGS = { checks: { commands: ['npm run typecheck'], prove: true } };

/** A test file of one function, from each test's name, call and result. */
export function testFile(
  name: string,
  from: string,
  cases: Array<[title: string, call: string, result: number]>,
): string {
  const imports = `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { ${name} } from '${from}';\n`;
  const tests = cases.map(
    ([title, call, result]) => `test('${title}', () => {\n  assert.equal(${call}, ${result});\n});\n`,
  );
  return [imports, ...tests].join('\n');
}

const FILES: Record<string, string> = {
  'package.json': `${JSON.stringify({ name: 'shop', type: 'module', scripts: SCRIPTS }, null, 2)}\n`,
  'README.md': '# Shop\n\nA shopping cart. The rules for prices are in docs/pricing.md.\n',
  'docs/pricing.md': '# Pricing\n\nPrices are in cents. A line costs its price times its quantity.\n',
  'cart.js': `/** The price of everything in the cart, in cents. */
export function total(items) {
  let sum = 0;
  for (const item of items) {
    ${BUG}
  }
  return sum;
}
`,
  'cart.test.js': testFile('total', './cart.js', [
    ['an empty cart costs nothing', 'total([])', 0],
    ['quantity counts', 'total([{ price: 250, qty: 2 }, { price: 100, qty: 1 }])', 600],
  ]),
};

export interface DemoFolders {
  project: string;
  /** Stands in for the user's own settings and database, so that the demo leaves nothing behind. */
  home: string;
  remove(): void;
}

/** A small project with a failing test, in a temporary folder. */
export function createDemoProject(): DemoFolders {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'cairn-demo-'));
  const project = path.join(root, 'shop');
  for (const [name, text] of Object.entries(FILES)) {
    fs.mkdirSync(path.dirname(path.join(project, name)), { recursive: true });
    fs.writeFileSync(path.join(project, name), text);
  }
  const home = path.join(root, 'home');
  fs.mkdirSync(home);
  fs.writeFileSync(path.join(home, 'config.json'), JSON.stringify(SETTINGS));
  return { project, home, remove: () => fs.rmSync(root, { recursive: true, force: true }) };
}
