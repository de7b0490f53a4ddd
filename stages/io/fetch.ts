import { type Dispatcher, EnvHttpProxyAgent, fetch as undiciFetch } from 'undici';

let dispatcher: Dispatcher | undefined;

/** Like Node's own `fetch`, which before Node 24 cannot follow HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export const proxiedFetch = ((url: string, options?: object) => {
  // The agent warns that it is experimental, which those with no proxy need not see.
  if (Object.keys(process.env).some((name) => /^https?_proxy$/i.test(name))) dispatcher ??= new EnvHttpProxyAgent();
  return undiciFetch(url, { ...options, dispatcher });
}) as typeof fetch;

/** Why a request failed. Its own message says only that it did, and a failure to reach any address has none. */
export function causeOf(error: unknown): string {
  const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  return cause.message || cause.code || String(cause);
}
