import type { VNode } from 'preact';
import { capital } from '../../pages/format.js';
import type { TargetView, User } from '../api.js';
import { session } from './client.js';
import { NOTHING_CHOSEN, go, href } from './route.js';

export const VIEWS = ['overview', 'rules', 'items', 'changes', 'runs', 'lessons'] as const;
const THEME = 'stigwright.theme';

/** Until the reader chooses, the page follows the system. */
export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? '';
}

function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (localStorage.getItem(THEME) ?? system) === 'dark' ? 'light' : 'dark';
  if (next === system) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, next);
  applyTheme();
}

export function Brand(): VNode {
  return (
    <span class="brand">
      <img src="icon.svg" alt="" width={20} height={20} />
      stigwright
    </span>
  );
}

export function Masthead(props: { user: User; targets: TargetView[]; target?: TargetView; view: string }): VNode {
  const { user, targets, target } = props;
  return (
    <header class="masthead">
      <Brand />
      {targets.length > 1 && (
        <select
          aria-label="Target"
          value={target?.id ?? ''}
          onChange={({ currentTarget: { value } }) =>
            go({ target: value, view: value && target ? props.view : undefined, run: undefined, ...NOTHING_CHOSEN })
          }
        >
          <option value="">All targets</option>
          {targets.map(({ id, running, problem }) => (
            <option key={id} value={id}>
              {id + (running ? ' (running)' : problem ? ' (problem)' : '')}
            </option>
          ))}
        </select>
      )}
      <nav aria-label="Views">
        {targets.length > 1 && (
          <a href="#" aria-current={!target && 'page'}>
            All targets
          </a>
        )}
        {VIEWS.filter((view) => target && (view !== 'changes' || target.changeSet)).map((view) => (
          <a key={view} href={href({ view, ...NOTHING_CHOSEN })} aria-current={view === props.view && 'page'}>
            {capital(view)}
          </a>
        ))}
      </nav>
      <span class="user">
        {user.name} <span class="muted">{user.role}</span>
      </span>
      <button class="quiet icon" aria-label="Switch between light and dark" onClick={switchTheme}>
        <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
          <circle cx="8" cy="8" r="6" fill="none" stroke="currentColor" stroke-width="1.5" />
          <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
        </svg>
      </button>
      <button class="quiet" onClick={() => session.end()}>
        Sign out
      </button>
    </header>
  );
}
