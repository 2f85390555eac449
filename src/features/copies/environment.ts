import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../platform/fs/paths.ts';
import { shellQuote } from '../../platform/process/quote.ts';
import type { Environment } from '../../protocol/environment.ts';
import { type Route, repointText } from './repoint.ts';

/** These name the user's own places, or are the shell's to set. */
const LEFT_ALONE = /^(HOME|PWD|OLDPWD|TMPDIR|_|XDG_\w+|CAIRN_\w+)$/;

/**
 * An environment outside the project cannot be copied, and its editable installs lead to the original. Python runs
 * this at start, once it has read them. It names any of the original's code that was loaded all the same.
 */
const SITE_CUSTOMIZE = `import atexit, os, sys

def _repoint(original, copy):
    def inside(path):
        return isinstance(path, str) and (os.path.realpath(path) + os.sep).startswith(original + os.sep)

    def moved(path):
        return copy + os.path.realpath(path)[len(original):] if inside(path) else path

    def report():
        for module in list(sys.modules.values()):
            file = getattr(module, '__dict__', {}).get('__file__')
            if isinstance(file, str) and file.startswith(original + os.sep):
                return os.write(2, os.fsencode('Loaded from outside the copy: %s\\n' % file))

    here = os.path.dirname(__file__)
    sys.path[:] = [path and moved(path) for path in sys.path if path != here]
    for name, module in list(sys.modules.items()):
        if name.startswith('__editable__'):
            for key, path in list(getattr(module, 'MAPPING', {}).items()):
                module.MAPPING[key] = moved(path)
            for paths in getattr(module, 'NAMESPACES', {}).values():
                paths[:] = map(moved, paths)
    atexit.register(report)

for _original in ORIGINALS:
    _repoint(_original, COPY)
_this = sys.modules.pop('sitecustomize')
try:
    import sitecustomize
except ImportError:
    sys.modules['sitecustomize'] = _this
`;

/** Shell text that makes the programs after it use the copy's code. `folder` holds the copy, which they run in `cwd` of. */
export function preambleFor(env: Environment, route: Route, folder: string, cwd: string): string {
  const python = path.join(folder, '.python');
  fs.mkdirSync(python, { recursive: true });
  const originals = [...new Set([route.from, route.source ?? route.from])];
  const places = `ORIGINALS, COPY = ${JSON.stringify(originals)}, ${JSON.stringify(route.to)}\n`;
  fs.writeFileSync(path.join(python, 'sitecustomize.py'), places + SITE_CUSTOMIZE);

  const variables: Record<string, string> = { GIT_CEILING_DIRECTORIES: folder };
  for (const [name, value = ''] of Object.entries(env)) {
    const moved = originals.reduce((text, from) => repointText(text, { from, to: route.to }), value);
    if (moved !== value && /^[A-Za-z_]\w*$/.test(name) && !LEFT_ALONE.test(name)) variables[name] = moved;
  }
  variables.PYTHONPATH = [python, variables.PYTHONPATH ?? env.PYTHONPATH].filter(Boolean).join(path.delimiter);
  // A target folder that projects share would get the copy's build in place of the original's.
  const shared = env.CARGO_TARGET_DIR && !isWithin(route.from, path.resolve(route.from, env.CARGO_TARGET_DIR));
  if (shared || fs.existsSync(path.join(cwd, 'Cargo.toml'))) variables.CARGO_TARGET_DIR = path.join(cwd, 'target');
  // Left to themselves, uv would install the copy into the original's environment, and Poetry leave a new one behind.
  if (env.UV_PROJECT_ENVIRONMENT) variables.UV_NO_SYNC = '1';
  variables.POETRY_VIRTUALENVS_PATH = path.join(folder, '.poetry');
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${shellQuote(value)}`);
  return `export ${assignments.join(' ')}\n`;
}
