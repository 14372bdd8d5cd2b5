/** logrotate makes each new log with the mode and owner that its `create` line gives, whatever the old one had. */
import { isAt } from '../../scap/oval/places.js';
import { accountsOf, groupsOf } from '../accounts/people.js';
import { type Files, type Gap, type Probe, subjectOf, textsOf } from '../evidence.js';
import { words } from '../lines.js';

const FILES = /^\/etc\/logrotate\.(?:conf|d\/[^/]+(?<!~|\.(?:bak|disabled|swp|dpkg-\w+|rpm\w+|ucf-\w+)))$/;
const CREATE = /^[ \t]*(?:no)?create\b.*/gm;

/** Each pattern of logs, with the `create` line that counts for it, if one does, and the file that holds that line. */
export function rotations(files: Files): { pattern: string; create?: { path: string; line: string } }[] {
  let general: { path: string; line: string } | undefined;
  return [...textsOf(files, FILES)].flatMap(([path, text]) => {
    const plain = text
      .replace(/^\s*#.*/gm, '')
      .replace(/^\s*(?:(?:pre|post)rotate|(?:first|last)action|preremove)\b[^]*?endscript/gm, '');
    return plain.split('}').flatMap((stanza) => {
      const [head = '', body = ''] = stanza.split('{');
      const [outer, inner] = [head, body].map((part) => part.match(CREATE)?.at(-1)?.trim());
      if (outer) general = { path, line: outer };
      const create = inner ? { path, line: inner } : general;
      const patterns = head
        .split('\n')
        .flatMap((line) => (/^\s*"?\//.test(line) ? words(line.replaceAll('"', '')) : []));
      return patterns.map((pattern) => (/^\s*copy(?:truncate)?\b/m.test(body) ? { pattern } : { pattern, create }));
    });
  });
}

export const afterRotation: Probe = (tests, view, demand) => {
  const onFiles = tests.filter(({ type }) => type === 'file');
  if (!subjectOf(onFiles).includes('/var/log')) return Promise.resolve(undefined);
  const [accounts, groups] = [accountsOf(view.files), groupsOf(view.files)];
  const logs = [...view.files.all()].filter(([path, { type }]) => type === 'f' && path.startsWith('/var/log/'));
  /** A log that is not there yet will be rotated too, once something has written to it. */
  const logsOf = (pattern: string): [string, { mode: string; owner: string }][] => {
    const present = logs.filter(([log]) => isAt(log, pattern));
    const isFuture = present.length === 0 && /^\/var\/log\/[^*?[]+$/.test(pattern);
    return isFuture ? [[pattern, { mode: '0640', owner: '0:0' }]] : present;
  };
  let concerned = false;
  const gaps = rotations(view.files).flatMap(({ pattern, create }) =>
    logsOf(pattern).flatMap(([log, now]): Gap[] => {
      if (!create) return [];
      const { path, line } = create;
      const fails = (mode: number, uid = '', gid = ''): boolean =>
        demand.wouldFail({ files: { [log]: { type: 'regular', mode, uid: Number(uid), gid: Number(gid) } } });
      // The rule is about this log only if some mode or owner of it could fail the check.
      if (!fails(0o7777, '65533', '65533')) return [];
      concerned = true;
      const [, given = now.mode, owner, group] = /^create(?:\s+([0-7]+))?(?:\s+(\S+))?(?:\s+(\S+))?/.exec(line) ?? [];
      const [uid, gid] = now.owner.split(':');
      const made = [
        accounts.find(({ name }) => name === owner)?.uid ?? uid,
        groups.find(({ name }) => name === group)?.gid ?? gid,
      ];
      if (!fails(parseInt(given, 8), ...made) || fails(parseInt(now.mode, 8), uid, gid)) return [];
      const mode = parseInt(given, 8) & parseInt(now.mode, 8);
      const names = fails(mode, ...made)
        ? [accounts.find((one) => one.uid === uid)?.name, groups.find((one) => one.gid === gid)?.name]
        : [owner, group];
      const cured = ['create', mode.toString(8).padStart(4, '0'), ...names].join(' ').trim();
      const text = `the next rotation undoes it for ${log}: ${path} has "${line}"`;
      return [{ text, paths: [path, log], cure: [{ step: 'set_line', path, replace: line, line: cured }] }];
    }),
  );
  return Promise.resolve(concerned ? { asked: "logrotate's rules", gaps } : undefined);
};
