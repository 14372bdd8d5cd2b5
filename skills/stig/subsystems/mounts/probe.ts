import { type Probe, evidenceLines, wantedText } from '../evidence.js';

/** No boot is sure to mount these: a share, which a clone never reaches, or one that is mounted on demand. */
const MAY_BE_ABSENT =
  /^(?:nfs4?|cifs|smb3|ceph|glusterfs|fuse\.sshfs) |[ ,](?:noauto|_netdev|x-systemd\.automount)(?:,|$)/;

export const mountOptions: Probe = (tests, view) => {
  const entries = evidenceLines(tests, /^\/etc\/fstab$/, view).map(({ line }) => line.split(/\s+/));
  const wanted = wantedText(tests);
  const gaps = entries.flatMap(([, point = '', type = '', options = '']) => {
    const mounted = view.files.value(`mount:${point}`)?.split(',');
    if (!mounted && MAY_BE_ABSENT.test(`${type} ${options}`)) return [];
    return options
      .split(',')
      .filter((option) => /^no(?:dev|suid|exec)$/.test(option) && wanted.includes(option) && !mounted?.includes(option))
      .map((option) => ({
        text: `${point} is not mounted with ${option}, though /etc/fstab has it`,
        untilReboot: true,
      }));
  });
  return Promise.resolve(entries.length > 0 ? { asked: '/proc/mounts', gaps } : undefined);
};
