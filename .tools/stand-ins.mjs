import fs from 'node:fs';
import path from 'node:path';

const YOGA_LOADER = './node_modules/yoga-layout/dist/binaries/yoga-wasm-base64-esm.js';

/** @param {string} root @returns {string} */
function yoga(root) {
  const [, wasm] = /;base64,([\w+/=]{1000,})/.exec(fs.readFileSync(path.join(root, YOGA_LOADER), 'utf8')) ?? [];
  if (!wasm) throw new Error(`${YOGA_LOADER} no longer embeds its WebAssembly. Update .tools/stand-ins.mjs.`);
  return `import load from '${YOGA_LOADER}';
    import wrap from './node_modules/yoga-layout/dist/src/wrapAssembly.js';
    export default wrap(await load({ wasmBinary: Buffer.from('${wasm}', 'base64') }));`;
}

/**
 * Modules that slow the first frame or a stream, by the name they are imported under, and the source that takes their place.
 * @param {string} root
 * @returns {import('esbuild').Plugin}
 */
export function standIns(root) {
  /** @type {Record<string, string>} */
  const sources = {
    // Unless it is handed its WebAssembly, Yoga reads it with fetch, which loads all of undici.
    'yoga-layout': yoga(root),
  };
  const namespace = 'stand-in';
  return {
    name: namespace,
    setup(bundler) {
      bundler.onResolve({ filter: new RegExp(`^(${Object.keys(sources).join('|')})$`) }, ({ path }) => ({
        path,
        namespace,
      }));
      bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: sources[path], resolveDir: root }));
    },
  };
}
