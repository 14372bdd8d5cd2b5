/** Probes for settings that live in the running kernel. */
import { squeeze } from '../../plan/syntax.js';
import { type Gap, type Probe, evidenceLines, wantedText } from './probe.js';

export const sysctl: Probe = async (tests, view) => {
  const settings = evidenceLines(tests, /\/sysctl\.(?:conf|d\/[^/]+)$/, view).flatMap(({ path, line }) => {
    const [, key, value = ''] = /^-?([\w./-]+)\s*=(.*)$/.exec(line) ?? [];
    return key ? [{ path, key, value: squeeze(value) }] : [];
  });
  if (settings.length === 0) return undefined;
  const gaps: Gap[] = [];
  for (const { path, key, value } of settings) {
    const running = squeeze(await view.ask('sysctl -n -- "$1" 2>/dev/null', key));
    if (running === '' || running === value) continue;
    gaps.push({ text: `${key} is ${running} in the running kernel, though ${path} sets ${value}`, untilReboot: true });
  }
  return { asked: 'sysctl', gaps };
};

export const mounts: Probe = (tests, view) => {
  const entries = evidenceLines(tests, /^\/etc\/fstab$/, view).map(({ line }) => line.split(/\s+/));
  const wanted = wantedText(tests);
  const gaps = entries.flatMap(([, point = '', , options = '']) => {
    const mounted = view.files.value(`mount:${point}`)?.split(',');
    return options
      .split(',')
      .filter(
        (option) =>
          /^no(?:dev|suid|exec)$/.test(option) && wanted.includes(option) && mounted?.includes(option) === false,
      )
      .map((option) => ({
        text: `${point} is mounted without ${option}, though /etc/fstab has it`,
        untilReboot: true,
      }));
  });
  return Promise.resolve(entries.length > 0 ? { asked: '/proc/mounts', gaps } : undefined);
};

export const modules: Probe = async (tests, view) => {
  const lines = evidenceLines(tests, /\/modprobe\.(?:conf|d\/[^/]+)$/, view).map(({ line }) => line.split(/\s+/));
  const barred = lines.filter(([verb]) => verb === 'install' || verb === 'blacklist');
  if (barred.length === 0) return undefined;
  const gaps: Gap[] = [];
  for (const name of new Set(barred.map(([, module = '']) => module.replaceAll('-', '_')))) {
    if (view.files.value(`module:${name}`)) gaps.push({ text: `the module ${name} is loaded`, untilReboot: true });
    if (!barred.some(([verb]) => verb === 'install')) continue;
    const last = (await view.ask('modprobe --show-depends -- "$1" 2>/dev/null', name)).trim().split('\n').at(-1) ?? '';
    if (last !== '' && !/^install \S*\b(?:false|true)\s*$/.test(last)) {
      gaps.push({ text: `modprobe would still load ${name}: "${last}"` });
    }
  }
  return { asked: 'modprobe', gaps };
};

export const bootArguments: Probe = async (tests, view) => {
  const wanted = wantedText(tests).replaceAll('\\', '');
  const configured = evidenceLines(tests, /^\/etc\/default\/grub|^\/boot\/loader\/entries\//, view)
    .flatMap(({ line }) => /^(?:GRUB_CMDLINE_LINUX\w*=|options\s)(.*)/.exec(line)?.[1]?.split(/["'\s]+/) ?? [])
    .filter((argument) => argument.includes('=') && wanted.includes(argument));
  if (configured.length === 0) return undefined;
  const booted = (await view.ask('cat /proc/cmdline')).trim().split(' ');
  // Of an argument given twice, the kernel takes the last.
  const inEffect = (argument: string): boolean =>
    booted.findLast((given) => given.split('=')[0] === argument.split('=')[0]) === argument;
  const gaps = [...new Set(configured)]
    .filter((argument) => !inEffect(argument))
    .map((argument) => ({ text: `the running kernel was not booted with ${argument}`, untilReboot: true }));
  return { asked: '/proc/cmdline', gaps };
};
