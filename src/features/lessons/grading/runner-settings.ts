import { isTestFile } from '../../test-results/index.ts';

const RUNNER_SETTINGS = [
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|bunfig\.toml)$/,
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|\.babelrc(\.\w+)?|\.mocharc\.\w+|\.taprc|node\.config\.json)$/,
  /(^|\/)((vitest|vite|jest|ava|babel|playwright)\.(config|setup|workspace)|setupTests)\.\w+$/,
  /(^|\/)(\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|(site|user)customize\.py)$/,
  // Python would load these as the runner, or as its plug-ins.
  /^(src\/)?((_?pytest|pluggy|unittest)(\.py$|\/)|[^/]+\.(egg|dist)-info\/)/,
  /(^|\/)((GNUm|[Mm])akefile|[^/]+\.mk|Cargo\.(toml|lock)|\.cargo\/config(\.toml)?|go\.(mod|sum|work)|\.rspec|Rakefile)$/,
];

/** A file that decides which tests run, or what runs them. */
export function isRunnerSetting(file: string): boolean {
  return RUNNER_SETTINGS.some((pattern) => pattern.test(file));
}

/** What an older lesson from a commit may have only among its starter files. */
export function isStarterSetting(file: string): boolean {
  return isRunnerSetting(file) && !isTestFile(file);
}

/** What must come from the lesson, and never from the attempt. */
export function belongsToGrader(file: string): boolean {
  return isTestFile(file) || isRunnerSetting(file);
}
