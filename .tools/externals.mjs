import { builtinModules, isBuiltin } from 'node:module';

/**
 * One of Node's modules, of which only the names in use are read. An `import` reads them all, which can load undici.
 * @param {string} name @returns {string}
 */
function builtin(name) {
  const names = Object.keys(process.getBuiltinModule(name) ?? {}).filter((key) => key !== 'default');
  const exports = names.map(
    (key) => `const $${key} = /* @__PURE__ */ (() => whole.${key})(); export { $${key} as ${key} };`,
  );
  return `const whole = /* @__PURE__ */ require('${name}'); export default whole; ${exports.join('')}`;
}

/**
 * The bundle is a script, which can hold no `import`. So Node's modules and the given packages come through the
 * `require` and `importPackage` that the launcher hands it, each at the moment that it is first needed.
 * Those among them that are `inlined` come that way only for an `import()`: it asks for every name in a package, so
 * inlining it would make each start pay for the parts that Cairn does not use.
 * @param {string[]} packages @param {string[]} inlined @returns {import('esbuild').Plugin}
 */
export function externals(packages, inlined = []) {
  /** @type {Record<string, (name: string) => string>} */
  const sources = {
    builtin,
    'import-statement': (name) => `module.exports = require('${name}');`,
    // A promise that resolves to something with a `then` takes its value from that.
    'dynamic-import': (name) => `exports.then = (ok, fail) => importPackage('${name}').then(ok, fail);`,
  };
  const filter = new RegExp(`^(node:.*|(${[...builtinModules, ...packages].join('|')})(/.*)?)$`);
  return {
    name: 'externals',
    setup(bundler) {
      bundler.onResolve({ filter }, ({ path, kind }) => {
        const owner = packages.find((name) => `${path}/`.startsWith(`${name}/`));
        const external = owner ? kind === 'dynamic-import' || !inlined.includes(owner) : isBuiltin(path);
        if (!external) return undefined;
        return kind === 'require-call'
          ? { path, external: true }
          : { path, namespace: isBuiltin(path) ? 'builtin' : kind };
      });
      for (const [namespace, source] of Object.entries(sources))
        bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: source(path) }));
    },
  };
}
