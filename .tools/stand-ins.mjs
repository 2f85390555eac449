import fs from 'node:fs';
import path from 'node:path';

const YOGA_LOADER = './node_modules/yoga-layout/dist/binaries/yoga-wasm-base64-esm.js';
const TOKENIZER = './node_modules/@alcalzone/ansi-tokenize/build';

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
    // These three build a segmenter or an emoji pattern as they load. Ink needs the last only for a <Text>.
    'string-width': "export { widthOf as default } from './ui/text/width.ts';",
    'slice-ansi': "export { sliceColumns as default } from './ui/text/width.ts';",
    '@alcalzone/ansi-tokenize': `import * as styled from '${TOKENIZER}/styledChars.js';
      export const styledCharsFromTokens = styled.styledCharsFromTokens;
      // Most of Ink's frame is blank, and comparing the styles of its cells would be most of a render.
      export const styledCharsToString = (cells) =>
        cells.some((cell) => cell.styles.length) ? styled.styledCharsToString(cells) : cells.map((cell) => cell.value).join('');
      export const tokenize = (text) => require('${TOKENIZER}/tokenize.js').tokenize(text);`,
    // Unless it is handed its WebAssembly, Yoga reads it with fetch, which loads all of undici.
    'yoga-layout': yoga(root),
    // Zod's messages in other languages, which are more than half of its code.
    '../locales/index.js': "export { default as en } from './node_modules/zod/v4/locales/en.js';",
  };
  const namespace = 'stand-in';
  return {
    name: namespace,
    setup(bundler) {
      bundler.onResolve({ filter: new RegExp(`^(${Object.keys(sources).join('|')})$`) }, ({ path, importer }) =>
        path.startsWith('.') && !/\/node_modules\/zod\/v4\//.test(importer) ? undefined : { path, namespace },
      );
      bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: sources[path], resolveDir: root }));
    },
  };
}
