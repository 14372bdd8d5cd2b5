import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Notice } from '../../pages/parts.js';
import { messageOf } from '../../errors.js';
import { get, session } from './client.js';
import { Brand } from './masthead.js';

export function SignIn({ done }: { done: () => void }): VNode {
  const [token, setToken] = useState('');
  const [error, setError] = useState('');

  function submit(event: Event): void {
    event.preventDefault();
    get('me', undefined, token)
      .then(() => session.keep(token))
      .then(done, (failure: unknown) => setError(messageOf(failure).replace(/ `.*/, '')));
  }

  return (
    <main class="sign-in">
      <form class="panel" onSubmit={submit}>
        <h1>
          <Brand />
        </h1>
        <label class="field">
          Token
          <input type="password" required autofocus onInput={(event) => setToken(event.currentTarget.value.trim())} />
        </label>
        {error && <Notice>{error}</Notice>}
        <button class="primary">Sign in</button>
        <p class="muted">
          To make a token, on the appliance: <code>stigwright token add NAME</code>
        </p>
      </form>
    </main>
  );
}
