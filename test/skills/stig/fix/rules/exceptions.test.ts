import { expect, it } from 'vitest';
import { Exception } from '../../../../../skills/stig/fix/rules/exceptions.js';
import { filesOf } from '../../subsystems/view.js';

const waiving = (part) =>
  new Exception([{ rule: 'r', reason: 'Needed', owner: 'ISSO', expires: '2099-01-01', ...part }]);
const found = (...paths) => [{ items: paths.map((path) => ({ filepath: [path] })) }];

it('takes a waived file out of the check and the plan, under both of its names', () => {
  const exception = waiving({ files: ['/usr/lib/app/help*'] });
  const paths = ['/lib/app/helper', '/usr/lib/app/helper', '/usr/lib/other'];
  expect(exception.without(found(...paths), filesOf({})).files).toEqual({ [paths[0]]: null, [paths[1]]: null });
  expect(exception.sparing([{ step: 'permissions', paths, group: 'root' }])).toMatchObject([
    { paths: ['/usr/lib/other'] },
  ]);
});

it('takes a waived line out, however it is spaced, and leaves its neighbours', () => {
  const exception = waiving({ lines: ['a  X'] });
  const [path, edit] = ['/etc/s', (replace) => ({ step: 'set_line', path, replace, line: 'new' })];
  expect(exception.without(found(path), filesOf({ [path]: 'a\tX\nb X\n' })).files).toEqual({
    [path]: { text: 'b X\n' },
  });
  expect(exception.sparing([edit('a X'), edit('b X')])).toEqual([edit('b X')]);
  expect([exception.covers({ paths: [path], line: 'a X' }), exception.covers({ paths: [path] })]).toEqual([
    true,
    false,
  ]);
  expect(exception.words).toEqual(['"a  X", by ISSO until 2099-01-01: Needed']);
});
