import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const BUG = 'sum += item.price;';
export const FIX = 'sum += item.price * item.qty;';

const SCRIPTS = { test: 'node cart.test.js', typecheck: 'node --check cart.js' };
const SETTINGS = { checks: { commands: ['npm run typecheck'] } };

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
  'cart.test.js': `import { total } from './cart.js';

function check(name, actual, expected) {
  if (actual === expected) return console.log('✓', name);
  console.log('✗', name + ':', 'expected', expected, 'but got', actual);
  process.exitCode = 1;
}

check('an empty cart costs nothing', total([]), 0);
check('quantity counts', total([{ price: 250, qty: 2 }, { price: 100, qty: 1 }]), 600);
`,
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
