import type { VNode } from 'preact';
import { plural } from '../../pages/format.js';
import { Facts, Panel, Pill } from '../../pages/parts.js';
import type { Lesson } from '../api.js';
import { useResource } from './data.js';
import { useDesk } from './desk.js';
import { dateTime } from './format.js';
import { useFirst } from './more.js';
import { Waiting } from './parts.js';

export function Lessons({ version }: { version?: number }): VNode {
  const { value: lessons, error } = useResource<Lesson[]>('lessons', version);
  if (!lessons) return <Waiting error={error} />;
  return (
    <>
      <h1>Lessons</h1>
      <Panel title="What the model concluded from failed attempts" aside={plural(lessons.length, 'lesson')}>
        {lessons.length === 0 && <p class="empty">Nothing has been learnt yet. All targets share these lessons.</p>}
        <LessonList lessons={lessons.toReversed()} />
      </Panel>
    </>
  );
}

export function LessonList({ lessons }: { lessons: Lesson[] }): VNode {
  const { operator, act } = useDesk();
  const [shown, more] = useFirst(lessons, 100);
  return (
    <>
      <ul class="rows">
        {shown.map(({ id, text, family, wins, losses, at, retiredBy, imported }) => (
          <li key={id} class="spread">
            <div>
              <p class={retiredBy ? 'muted' : ''}>{text}</p>
              <Facts
                small
                of={[
                  `Lesson ${id}`,
                  family,
                  `Helped ${wins}, did not help ${losses}`,
                  dateTime(at),
                  imported && `Imported from ${imported}`,
                ]}
              />
            </div>
            {retiredBy && <Pill>Retired by {retiredBy}</Pill>}
            {!retiredBy && operator && (
              <button onClick={() => act('retire', { lesson: id }, `Lesson ${id} is retired.`)}>Retire</button>
            )}
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}
