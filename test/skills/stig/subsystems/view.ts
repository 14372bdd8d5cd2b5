import { viewOf } from '../../../../skills/stig/subsystems/effect.js';

export const filesOf = (texts, values = {}, states = {}) => ({
  paths: (pattern) => Object.keys(texts).filter((path) => pattern.test(path)),
  text: (path) => texts[path],
  value: (resource) => values[resource],
  file: (path) => states[path],
  all: () => new Map(Object.entries(states)),
});

/** A guest that answers each command by the first key that its script holds, and any other with nothing. */
export function viewWith({ texts = {}, values = {}, states = {}, answers = {}, site = {} }) {
  const run = async ({ script, args }) => {
    const answer = Object.entries(answers).find(([part]) => script.includes(part))?.[1] ?? '';
    return {
      code: 0,
      stdout: Buffer.from(typeof answer === 'function' ? answer(args) : answer),
      stderr: Buffer.alloc(0),
    };
  };
  const parts = { guest: { run }, inventory: filesOf(texts, values, states), config: { ssh: { user: 'me' }, site } };
  return viewOf(parts, new AbortController().signal);
}

/** A test that passed by finding `line` in `path`. */
export function passed(path, line, pattern = '', states = []) {
  const entities = [
    { name: 'filepath', values: [path] },
    { name: 'pattern', values: [pattern] },
  ];
  const items = line ? [{ filepath: [path], text: [line] }] : [];
  return {
    type: 'textfilecontent54',
    result: 'true',
    wanted: true,
    objects: [{ entities, filters: [] }],
    sources: [],
    states,
    items,
  };
}

export const DEMAND = { prose: '', wouldFail: () => false };
