import { type ComponentChildren, createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { TargetView } from '../api.js';

/** What is asked before a decision that covers more than one thing. */
export interface Confirmation {
  question: string;
  covers: ComponentChildren;
}

/** What every view needs: the target on show, and the means to act on it. */
export interface Desk {
  target: TargetView;
  operator: boolean;
  /** Posts an action, and tells the reader `done`, or else what went wrong. */
  act: (action: string, body: object, done: string, confirmation?: Confirmation) => void;
  /** Tells the reader how some other work ends. */
  tell: (work: Promise<void>, done: string) => void;
}

export const DeskContext = createContext<Desk | undefined>(undefined);

export function useDesk(): Desk {
  const desk = useContext(DeskContext);
  if (!desk) throw new Error('A view is shown outside the app');
  return desk;
}
