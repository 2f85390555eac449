/**
 * A test for paths relative to `folder`, which the workspace knows as `prefix`. A glob with no slash
 * matches names at any depth, one with a slash starts at the folder or the workspace (or is absolute), and `!` excludes.
 * Ripgrep's own `--glob` is not used because it overrides ignore files.
 */
export async function globFilter(glob: string, prefix: string, folder: string): Promise<(file: string) => boolean> {
  const { default: picomatch } = await import('picomatch');
  const excludes = glob.startsWith('!');
  const written = (excludes ? glob.slice(1) : glob).replace(/\/$/, '/**');
  const pattern = written.startsWith(`${folder}/`) ? `.${written.slice(folder.length)}` : written;
  if (!pattern) return () => true;
  const matches = picomatch(pattern.includes('/') ? pattern : `**/${pattern}`, { dot: true });
  return (file) => (matches(file) || (prefix !== '.' && matches(`${prefix}/${file}`))) !== excludes;
}
