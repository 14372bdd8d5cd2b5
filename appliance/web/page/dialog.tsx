import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Confirmation } from './desk.js';

interface Props {
  title: string;
  wide?: boolean;
  /** Called once it has closed, by Escape too. */
  close: () => void;
  /** Given the function that closes it, and hands the focus back. */
  children: (shut: () => void) => ComponentChildren;
}

export function Dialog({ title, wide, close, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class={wide ? 'wide' : undefined} aria-label={title} onClose={close}>
      <h2>{title}</h2>
      {children(() => dialog.current?.close())}
    </dialog>
  );
}

/** It shows what was on the page when the reader asked, whatever has happened since. */
export function Confirm({ asked, go, close }: { asked: Confirmation; go: () => void; close: () => void }): VNode {
  return (
    <Dialog title={asked.question} wide close={close}>
      {(shut) => (
        <>
          <div class="covers">{asked.covers}</div>
          <div class="actions">
            <button autofocus onClick={shut}>
              Cancel
            </button>
            <button
              class="primary"
              onClick={() => {
                shut();
                go();
              }}
            >
              Confirm
            </button>
          </div>
        </>
      )}
    </Dialog>
  );
}
