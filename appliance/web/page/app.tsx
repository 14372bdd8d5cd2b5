import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Notice } from '../../pages/parts.js';
import { messageOf } from '../../errors.js';
import type { RunView, StandingView, TargetView, User } from '../api.js';
import { Changes } from './changes.js';
import { post, targetPath } from './client.js';
import { type Loaded, useResource, useRun, useVisible } from './data.js';
import { type Confirmation, type Desk, DeskContext } from './desk.js';
import { Confirm } from './dialog.js';
import { FleetPage } from './fleet.js';
import { ownCounts, total } from './format.js';
import { Heading, StartOrStop } from './heading.js';
import { Items } from './items/items.js';
import { PostMortemDrawer } from './items/post-mortem.js';
import { Lessons } from './lessons.js';
import { Masthead, VIEWS } from './masthead.js';
import { Now } from './overview/now.js';
import { Overview } from './overview/overview.js';
import { Waiting } from './parts.js';
import { type Route, amend, useRoute } from './route.js';
import { RuleDrawer } from './rules/drawer.js';
import { Rules } from './rules/rules.js';
import { Runs } from './runs.js';
import { keepSteady } from './steady.js';
import { underStanding } from './under-standing.js';

const POLL_MS = 2000;
const TOAST_MS = 5000;
/** The same request within this time is the second half of a double click. */
const REPEAT_MS = 1000;
const MOVED = 'That button had only just come there, so nothing was done. Press it again if you mean it.';

/** Whether a run is alive is in no journal, so the targets are polled. */
function useTargets(): [Loaded<TargetView[]>, () => void] {
  const [beat, setBeat] = useState(0);
  const visible = useVisible();
  const targets = useResource<TargetView[]>('targets', beat);
  const again = (): void => setBeat((count) => count + 1);
  useEffect(() => {
    const timer = visible ? window.setTimeout(again, POLL_MS) : undefined;
    return () => window.clearTimeout(timer);
  }, [visible, targets]);
  return [targets, again];
}

export function App(): VNode {
  const route = useRoute();
  const [targets, refresh] = useTargets();
  const user = useResource<User>('me', targets.error);
  const lastSent = useRef<string>(undefined);
  const [asking, setAsking] = useState<{ asked: Confirmation; go: () => void }>();
  const [toast, setToast] = useState<{ text: string; failed?: boolean }>();
  useEffect(() => {
    const timer = toast?.failed ? undefined : window.setTimeout(() => setToast(undefined), TOAST_MS);
    return () => window.clearTimeout(timer);
  }, [toast]);
  useLayoutEffect(() => keepSteady(() => setToast({ text: MOVED })), []);

  const target = targets.value?.find(({ id }) => id === route.target) ?? targets.value?.[0];
  if (targets.value && route.target && target?.id !== route.target) {
    return (
      <main>
        <Notice>
          There is no target “{route.target}”. <a href="#">See those that there are.</a>
        </Notice>
      </main>
    );
  }
  if (!targets.value || !target || !user.value) return <Waiting error={targets.error ?? user.error} />;

  const tell: Desk['tell'] = (work, done) =>
    void work
      .then(() => setToast({ text: done }))
      .catch((error: unknown) => setToast({ text: messageOf(error), failed: true }))
      .finally(refresh);
  const send = (path: string, body: object, done: string): void => {
    const request = JSON.stringify([path, body]);
    if (lastSent.current === request) return;
    lastSent.current = request;
    const forget = (): void => {
      if (lastSent.current === request) lastSent.current = undefined;
    };
    tell(
      post(path, body).finally(() => window.setTimeout(forget, REPEAT_MS)),
      done,
    );
  };
  const actOn =
    (place: string): Desk['act'] =>
    (action, body, done, asked) => {
      const go = (): void => send(`${place}/${action}`, body, done);
      if (asked) setAsking({ asked, go });
      else go();
    };
  const operator = user.value.role === 'operator';
  const view = VIEWS.find((known) => known === route.view) ?? 'overview';
  // A link to a view or an item that names no target leads to the first.
  const atFleet = targets.value.length > 1 && Object.keys(route).length === 0;

  return (
    <DeskContext.Provider value={{ target, operator, act: actOn(targetPath(target.id)), tell }}>
      <Masthead user={user.value} targets={targets.value} target={atFleet ? undefined : target} view={view} />
      {atFleet ? (
        <div class="desk">
          <main>
            <FleetPage version={targets.value} offline={targets.error} act={operator ? actOn('fleet') : undefined} />
          </main>
        </div>
      ) : target.readable ? (
        <TargetPage key={target.id} target={target} route={{ ...route, view }} offline={targets.error} />
      ) : (
        <Unreadable target={target} />
      )}
      {asking && <Confirm {...asking} close={() => setAsking(undefined)} />}
      <div class="toasts" role="status">
        {toast && (
          <button class={toast.failed ? 'toast failed' : 'toast'} onClick={() => setToast(undefined)}>
            {toast.text}
          </button>
        )}
      </div>
    </DeskContext.Provider>
  );
}

function Unreadable({ target }: { target: TargetView }): VNode {
  useEffect(() => void (document.title = `Unreadable · ${target.id} · stigwright`), [target.id]);
  return (
    <div class="desk">
      <main>
        <header class="heading">
          <h1>How {target.id} stands is not known</h1>
          {target.running && <StartOrStop stopping={false} />}
        </header>
        <Notice>{target.problem}</Notice>
      </main>
    </div>
  );
}

function TargetPage({ target, route, offline }: { target: TargetView; route: Route; offline?: string }): VNode {
  const id = Number(route.run) || target.run;
  const { value: told, error } = useRun(target.id, id);
  const standing = useResource<StandingView>(`${targetPath(target.id)}/standing`, target.standingVersion);
  const now = id === target.run ? standing.value : undefined;
  const run = useMemo(() => (told && now ? underStanding(told, now) : told), [told, now]);
  // A link to an item must lead to the same run tomorrow.
  useEffect(() => {
    if (route.item && !route.run && id !== null && !target.running) amend({ run: String(id) });
  }, [route.item]);
  const counts = run && ownCounts(run);
  const title = counts ? `${counts.fixed}/${total(counts)} fixed · ${run.label} · stigwright` : 'stigwright';
  useEffect(() => void (document.title = title), [title]);

  return (
    <div class={(run && route.item) || route.rule ? 'desk with-drawer' : 'desk'}>
      <main>
        {offline && <Notice tone="warn">{offline} What you see may be out of date. Trying again…</Notice>}
        {target.problem && <Notice>{target.problem}</Notice>}
        {route.view === 'rules' ? (
          <Rules standing={standing} route={route} />
        ) : id !== null && !run ? (
          <Waiting error={error} />
        ) : (
          <View route={route} run={run} standing={id === target.run ? standing : {}} />
        )}
      </main>
      {route.rule ? (
        <RuleDrawer name={route.rule} />
      ) : (
        run && route.item && <PostMortemDrawer run={run} id={route.item} />
      )}
    </div>
  );
}

function View({ route, run, standing }: { route: Route; run?: RunView; standing: Loaded<StandingView> }): VNode {
  if (route.view === 'runs') return <Runs />;
  if (route.view === 'changes') return <Changes />;
  if (route.view === 'lessons') return <Lessons version={run?.seq} />;
  return (
    <>
      <Heading run={run} />
      {route.view === 'overview' && <Now standing={standing} />}
      {run &&
        (route.view === 'items' ? (
          <Items key={run.id} run={run} route={route} />
        ) : (
          <Overview run={run} route={route} rules={standing.value?.rules ?? []} />
        ))}
    </>
  );
}
