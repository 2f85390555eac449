import { extractWWWAuthenticateParams, type OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Secrets } from '../secrets.ts';
import type { Spec } from '../spec.ts';
import type { Saved, TokenStore } from './token-store.ts';

export interface Visit {
  redirectUrl: string;
  state: string;
  open(url: URL): void;
}

/** Without a person at hand the flow stops where a browser would open, so nothing ever arrives here. */
const NO_VISIT: Visit = { redirectUrl: 'http://127.0.0.1/callback', state: '', open: () => {} };

/** Signs in as a program, with no browser. */
async function clientCredentials(oauth: NonNullable<Spec['oauth']>): Promise<Partial<OAuthClientProvider>> {
  const { clientId = '', privateKey, algorithm: alg } = oauth;
  const { createPrivateKeyJwtAuth } = await import('@modelcontextprotocol/sdk/client/auth-extensions.js');
  return {
    redirectUrl: undefined,
    prepareTokenRequest: (scope) => new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
    addClientAuthentication: privateKey
      ? createPrivateKeyJwtAuth({ issuer: clientId, subject: clientId, privateKey, alg })
      : undefined,
  };
}

/** What the SDK needs to use and refresh saved tokens and, given a `visit`, to get new ones. */
export async function oauthProvider(
  { oauth }: Spec,
  store: Pick<TokenStore, 'read' | 'update'>,
  secrets: Secrets,
  visit: Visit = NO_VISIT,
): Promise<OAuthClientProvider> {
  let verifier = '';
  const read = (): Saved => {
    const { tokens, client } = store.read();
    for (const value of [tokens?.access_token, tokens?.refresh_token, client?.client_secret])
      secrets.add('token', value ?? '');
    return { tokens, client };
  };
  const clientInformation = (): Saved['client'] => {
    const { client } = read();
    if (!oauth?.clientId) return client;
    // The saved one says which issuer these credentials belong to.
    const bound = client?.client_id === oauth.clientId ? client : {};
    return { ...bound, client_id: oauth.clientId, client_secret: oauth.clientSecret };
  };
  return {
    redirectUrl: visit.redirectUrl,
    clientMetadataUrl: oauth?.clientMetadataUrl,
    clientMetadata: {
      client_name: 'Cairn',
      redirect_uris: [visit.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      scope: oauth?.scope,
    },
    state: () => visit.state,
    clientInformation,
    saveClientInformation: (client) =>
      store.update({ client: oauth?.clientId ? { ...client, client_secret: undefined } : client }),
    tokens: () => read().tokens,
    saveTokens: (tokens) => store.update({ tokens }),
    invalidateCredentials(what) {
      if (what === 'all' || what === 'tokens') store.update({ tokens: undefined });
      if (what === 'all' || what === 'client') store.update({ client: undefined });
    },
    redirectToAuthorization: visit.open,
    saveCodeVerifier(value) {
      verifier = value;
    },
    codeVerifier: () => verifier,
    ...(oauth?.grant === 'client_credentials' ? await clientCredentials(oauth) : {}),
  };
}

/** Keeps what a refusal asks for, such as a wider scope, so that the next login requests it. */
export function notingChallenges(fetch: FetchLike, store: TokenStore): FetchLike {
  return async (address, init) => {
    const response = await fetch(address, init);
    if (response.status !== 401 && response.status !== 403) return response;
    const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
    if (!scope && !resourceMetadataUrl) return response;
    const earlier = store.read().challenge;
    const scopes = new Set([earlier?.scope, scope].flatMap((words) => words?.split(' ') ?? []));
    const metadataUrl = resourceMetadataUrl?.href ?? earlier?.metadataUrl;
    store.update({ challenge: { scope: [...scopes].join(' ') || undefined, metadataUrl } });
    return response;
  };
}
