import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { capital } from '../../pages/format.js';
import { type NextRun, type OptionsView, SEVERITIES } from '../api.js';
import { targetPath } from './client.js';
import { useResource } from './data.js';
import { useDesk } from './desk.js';
import { Dialog } from './dialog.js';
import { Options } from './options.js';
import { Waiting } from './parts.js';
import { go } from './route.js';

function requestOf(form: FormData, kept: OptionsView): object {
  const text = (name: string): string => form.get(name) as string;
  const severities = form.getAll('severity') as string[];
  const only = text('only')
    .split(/[\s,]+/)
    .filter(Boolean);
  // A filter that is left as it was goes on by the items' ids, which no name can make wider.
  const same =
    text('only') === kept.only.join(', ') && severities.toSorted().join() === kept.severities.toSorted().join();
  return {
    ...(!same && { severities, only }),
    until: text('until') || undefined,
    noUpstream: !form.has('upstream'),
    noModel: !form.has('model'),
  };
}

/** What the service would do with this request. */
function useNextRun(request: object): ReturnType<typeof useResource<NextRun>> {
  const { target } = useDesk();
  const query = encodeURIComponent(JSON.stringify(request));
  return useResource<NextRun>(`${targetPath(target.id)}/next-run?options=${query}`, target);
}

/** A run changes a machine, so it takes a second, deliberate step. */
export function StartRun(): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button class="primary" onClick={() => setOpen(true)}>
        Start a run
      </button>
      {open && <StartDialog close={() => setOpen(false)} />}
    </>
  );
}

function StartDialog({ close }: { close: () => void }): VNode {
  const { target } = useDesk();
  const { value: next, error } = useNextRun({});
  const title = `${next?.resumes ? `Resume run ${next.resumes}` : 'Start a run'} on ${target.id}`;
  return (
    <Dialog title={title} close={close}>
      {(shut) => (next ? <StartForm key={next.resumes} next={next} close={shut} /> : <Waiting error={error} />)}
    </Dialog>
  );
}

function StartForm({ next, close }: { next: NextRun; close: () => void }): VNode {
  const { act } = useDesk();
  const { resumes, givesUp, options: kept } = next;
  const [request, setRequest] = useState({});
  const { value: preview, error } = useNextRun(request);
  // The last answer stays while the next is on its way, so that the form keeps its size.
  const shown = useRef(next);
  shown.current = preview ?? shown.current;
  const read = ({ currentTarget }: Event): object => requestOf(new FormData(currentTarget as HTMLFormElement), kept);

  function start(event: Event): void {
    event.preventDefault();
    act('start', { ...read(event), resumes }, 'The run is starting.');
    close();
    go({ run: undefined, item: undefined });
  }

  return (
    <form onSubmit={start} onInput={(event) => setRequest(read(event))}>
      <p class="muted">
        The run changes the target and may restart it.
        {resumes &&
          ' It keeps its filter and its deadline unless you give others. Sources of fixes that were off stay off.'}
        {givesUp && ` Run ${givesUp}, an unfinished apply of a change set, is given up.`}
      </p>
      <fieldset>
        <legend>Only these severities</legend>
        {SEVERITIES.map((severity) => (
          <label key={severity} class="tick">
            <input
              type="checkbox"
              name="severity"
              value={severity}
              defaultChecked={kept.severities.includes(severity)}
            />{' '}
            {capital(severity)}
          </label>
        ))}
      </fieldset>
      <label class="field">
        Only these items
        <input name="only" placeholder={kept.only.length > 0 ? undefined : 'All'} defaultValue={kept.only.join(', ')} />
      </label>
      <label class="field">
        {kept.until ? 'Instead, be done by' : 'Be done by'}, on the appliance's clock
        <input name="until" type="time" />
      </label>
      <label class="tick">
        <input type="checkbox" name="upstream" defaultChecked={!kept.noUpstream} disabled={kept.noUpstream} /> Use the
        content's own fixes
      </label>
      <label class="tick">
        <input type="checkbox" name="model" defaultChecked={!kept.noModel} disabled={kept.noModel} /> Ask the model
        where no known fix works
      </label>
      <div class="applies">
        <strong>What will apply</strong>
        {error ? <Waiting error={error} /> : <Options options={shown.current.options} />}
      </div>
      <div class="actions">
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button class="primary">Start</button>
      </div>
    </form>
  );
}
