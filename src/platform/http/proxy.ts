import type { Environment } from '../../protocol/environment.ts';

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(hostname);
}

function variable(env: Environment, name: string): string | undefined {
  return env[name] || env[name.toUpperCase()] || undefined;
}

/** An entry of NO_PROXY covers its host and that host's subdomains, on one port if it names one. */
function exempts(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const [, host = '', port] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(entry.toLowerCase()) ?? [];
  if (!host || (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80')))) return false;
  return url.hostname === host || url.hostname.endsWith(`.${host}`);
}

/** The proxy that `env` names for an address. Loopback never has one. */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const proxy = variable(env, `${url.protocol.slice(0, -1)}_proxy`) ?? variable(env, 'all_proxy');
  if (!proxy || isLoopback(url)) return undefined;
  const exemptions = variable(env, 'no_proxy')?.split(/[\s,]+/) ?? [];
  if (exemptions.some((entry) => exempts(entry, url))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
