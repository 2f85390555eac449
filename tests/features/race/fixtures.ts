export const RIGHT = 'module.exports = (n) => n * 2;\n';
export const DOUBLING = {
  'package.json': { scripts: { test: 'node --test' } },
  'double.js': 'module.exports = (n) => n;\n',
};

export const code = (formula) => ['write', { path: 'double.js', content: `module.exports = (n) => ${formula};\n` }];
export const specText = (...cases) =>
  cases
    .map(
      ([n, want]) =>
        `require('node:test')('double of ${n}', () => require('node:assert').equal(require('../double.js')(${n}), ${want}));\n`,
    )
    .join('');
export const spec = (...cases) => ['write', { path: 'test/double.test.js', content: specText(...cases) }];
export const run = (command) => ['bash', { command }];

/** Each model makes its calls, after reading what it may overwrite, and then answers. One that is no list is its reply. */
export function playing(p, scripts, verdict = 'I cannot say.') {
  p.model.always = ({ body, results, tools }) => {
    if (tools.length === 0) return verdict;
    const script = scripts[body.model];
    if (!Array.isArray(script)) return script;
    const reads = ['double.js', 'test/double.test.js'].map((path) => ['read', { path }]);
    return results.length === 0 && script.length > 0 ? { calls: [...reads, ...script] } : `Answer of ${body.model}.`;
  };
  return Object.keys(scripts).map((name) => `chat/${name}`);
}
