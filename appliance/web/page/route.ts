/** Where the reader is. It lives in the address, so that links, Back and a reload all work. */
import { useEffect, useState } from 'preact/hooks';

export type Route = Partial<Record<'target' | 'view' | 'run' | 'item' | 'status', string>>;

function current(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** The present address with some parts changed; an undefined part is dropped. */
export function href(changes: Route): string {
  const parts = Object.entries({ ...current(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(parts).toString()}`;
}

export function go(changes: Route): void {
  location.hash = href(changes);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = (): void => setRoute(current());
    follow();
    window.addEventListener('hashchange', follow);
    return () => window.removeEventListener('hashchange', follow);
  }, []);
  return route;
}
