#!/usr/bin/env node
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';
import { CodeCache, cacheFolder } from './code-cache.ts';

/** A digest of the bundle, filled in by the build. */
declare const BUNDLE_ID: string;

/**
 * Left alone, V8 answers a long stream by taking 30 MB more for short-lived objects, and spends more on inlining, and
 * on sharing each small collection among threads, than it wins back. It also spends 8 MB on optimising Yoga's
 * WebAssembly, which lays out only a few boxes. These flags belong to this process only. Code saved after they are set
 * would be refused by the next run, which starts without them.
 */
const THRIFTY_FLAGS = [
  '--semi-space-growth-factor=1',
  '--no-parallel-scavenge',
  '--no-turbo-inlining',
  '--wasm-tiering-budget=2000000000',
];

function keepHeapSmall(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(THRIFTY_FLAGS.join(' '));
}

if (process.platform === 'win32') {
  process.stderr.write(
    'cairn: Windows itself is not supported. Run Cairn inside WSL, which `wsl --install` sets up.\n',
  );
  process.exit(1);
}

const url = new URL('main.js', import.meta.url);
// Loading code takes time by its size, so runs that draw no screen keep theirs apart. A wrong guess only costs time.
const mayDraw = process.stdout.isTTY && !process.argv.includes('-p');
const cache = new CodeCache(cacheFolder(process.env), BUNDLE_ID, mayDraw ? 'screen' : 'code');
const script = new Script(fs.readFileSync(url, 'latin1'), { filename: fileURLToPath(url), cachedData: cache.read() });

await script.runInThisContext()({
  require: createRequire(url),
  importPackage: (name: string): Promise<unknown> => import(name),
  bundleUrl: url.href,
  keepCodeFor: (use: string): void => cache.keep(script, use, () => use === 'screen' && keepHeapSmall()),
});
