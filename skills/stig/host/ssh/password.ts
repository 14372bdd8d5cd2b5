import type { AuthHandlerMiddleware } from 'ssh2';

/** Sends the password once, by whichever method the server offers: a second wrong try counts toward a lock-out. */
export function byPassword(
  username: string,
  password: string,
): { handler: AuthHandlerMiddleware; sent: () => boolean } {
  let sent = false;
  const handler: AuthHandlerMiddleware = (offered, _partial, next) => {
    const giveUp = next as (method: unknown) => void;
    // The first call knows no methods yet, and "none" makes the server list them.
    if (!offered) return next({ type: 'none', username });
    const method = sent ? undefined : offered.find((name) => name === 'password' || name === 'keyboard-interactive');
    if (!method) return giveUp(false);
    sent = true;
    if (method === 'password') return next({ type: method, username, password });
    next({
      type: 'keyboard-interactive',
      username,
      prompt: (_name, _text, _language, prompts, reply) => reply(prompts.map(() => password)),
    });
  };
  return { handler, sent: () => sent };
}
