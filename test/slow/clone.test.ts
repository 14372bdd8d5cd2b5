/** Clones tiny domains on the real libvirt. They have no system, so the server's answers over SSH are made up. */
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Virsh } from '../../skills/stig/host/hypervisor/virsh.js';
import { SshGuest, sshConfig, vmConfig } from '../../skills/stig/host/ssh/index.js';
import { GuestChecks } from '../../skills/stig/setup/check-guest.js';
import { Checkup } from '../../skills/stig/setup/checkup.js';
import { cloneFor } from '../../skills/stig/setup/cloning.js';

const NAME = `stigwright-tiny-${process.pid}`;
const MAC = '52:54:00:aa:bb:cc';
const DATA = 'the payroll of the whole site';
const OVMF = '/usr/share/OVMF/OVMF';
const ssh = sshConfig.parse({ host: NAME, user: 'nobody', key: 'none' });
const signal = new AbortController().signal;
let folder;
let cleanUps;

const sh = (script, input = '') => execFileSync('bash', ['-ec', script], { cwd: folder, input }).toString().trim();
const virsh = (words, input = '') => sh(`cat | virsh -q -c qemu:///system ${words}`, input);
const disk = (dev, format, source, more = '', type = 'file') =>
  `<disk type='${type}'><driver type='${format}'/>${source}<target dev='${dev}' bus='virtio'/>${more}</disk>`;
const file = (name, inner = '') => `<source file='${folder}/${name}'>${inner}</source>`;
const plainDisk = () => (sh('qemu-img create -q -f qcow2 a.qcow2 4M'), disk('vda', 'qcow2', file('a.qcow2')));
const system = (machine, inner = '', attributes = '') =>
  `<os ${attributes}><type arch='x86_64' machine='${machine}'>hvm</type>${inner}</os><features><acpi/></features>`;
const copies = () => readdirSync(folder).filter((name) => name.startsWith('stigwright-rehearsal'));

beforeEach(() => {
  folder = mkdtempSync('/var/lib/libvirt/images/stigwright-tiny-');
  chmodSync(folder, 0o777);
  writeFileSync(`${folder}/data.raw`, Buffer.concat([Buffer.from(DATA)], 4 * 2 ** 20));
  cleanUps = [() => rmSync(folder, { recursive: true })];
});

afterEach(async () => {
  vi.restoreAllMocks();
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

/** Starts the server's domain, and returns its clone, which is not made yet. */
async function serve(devices, rest = system('pc')) {
  const uuid = randomUUID();
  virsh(
    'define /dev/stdin',
    `<domain type='qemu'><name>${NAME}</name><uuid>${uuid}</uuid><memory unit='MiB'>128</memory>${rest}<devices>${devices}
     <interface type='user'><mac address='${MAC}'/><model type='virtio'/><rom enabled='no'/></interface></devices></domain>`,
  );
  cleanUps.push(() => virsh(`destroy ${NAME} || :; virsh -q undefine ${NAME} --nvram`));
  virsh(`start ${NAME}`);
  vi.spyOn(SshGuest.prototype, 'run').mockImplementation(({ script }) => {
    const said = /uuid/.test(script) ? `== uuid\n${uuid}\n` : /sshd/.test(script) ? `22\n10.0.2.15/24 ${MAC}\n` : '';
    return Promise.resolve({ code: 0, stdout: Buffer.from(said), stderr: Buffer.alloc(0) });
  });
  const clone = await cloneFor({ ssh, vm: vmConfig.parse({ domain: NAME }) }, folder);
  cleanUps.push(() => clone.remove());
  return clone;
}

const start = (clone) => clone.start({ run: () => Promise.resolve() }, 10, signal);

/** Boots the clone, and takes and restores a snapshot of it. */
async function boot(clone) {
  await start(clone);
  const machine = new Virsh(clone.vm, folder);
  await machine.requireSnapshots(signal);
  await machine.rehearse('tried', signal);
  return virsh(`dumpxml ${clone.vm.domain}`);
}

test.each([
  [
    'an explicit loader and raw variables',
    () => system('pc', `<loader readonly='yes' type='pflash'>${OVMF}_CODE_4M.fd</loader>`),
  ],
  [
    'qcow2 variables, and a card that QEMU is given itself',
    () => {
      sh(`qemu-img convert -O qcow2 ${OVMF}_VARS_4M.ms.fd vars.qcow2`);
      const loader = `<loader readonly='yes' type='pflash' format='raw'>${OVMF}_CODE_4M.fd</loader>`;
      const card = ['-netdev', 'user,id=lab,restrict=on', '-device', 'virtio-net-pci,netdev=lab,addr=0x10,romfile='];
      const args = card.map((value) => `<arg value='${value}'/>`).join('');
      return `${system('pc', `${loader}<nvram type='file' format='qcow2'>${file('vars.qcow2')}</nvram>`)}
        <commandline xmlns='http://libvirt.org/schemas/domain/qemu/1.0'>${args}</commandline>`;
    },
  ],
  ['firmware that libvirt chose, with Secure Boot', () => system('q35', "<loader secure='yes'/>", "firmware='efi'")],
])('clones a UEFI guest with %s, and the clone has snapshots', async (_, firmware) => {
  const clone = await serve(plainDisk(), firmware());
  const secure = (xml) => [/secure='yes'/.test(xml), /<smm state='on'/.test(xml), /<loader.*>(.*)</.exec(xml)[1]];
  const variables = (xml) => /<nvram[^>]*>\s*(?:<source file=')?([^<']+)/.exec(xml)[1];
  const server = virsh(`dumpxml ${NAME}`);
  // A mark in the last of the free room for variables shows that the clone's are the server's, and no template's.
  const [own, mark] = [/<nvram[^>]* format='qcow2'/.test(server) ? 'qcow2' : 'raw', '0x5a 0x3ff00 16'];
  virsh(`destroy ${NAME}; qemu-io -f ${own} -c 'write -P ${mark}' ${variables(server)}; virsh start ${NAME}`);
  const copy = await boot(clone);
  sh(`qemu-io -rU -f qcow2 -c 'read -P ${mark}' ${variables(copy)}`);
  expect(secure(copy)).toEqual(secure(server));
  expect(variables(copy)).not.toBe(variables(server));
  await clone.remove();
  expect([existsSync(variables(server)), existsSync(variables(copy)), copies()]).toEqual([true, false, []]);
});

test('clones raw, block and network disks, whatever threads serve them', async () => {
  const loop = sh('cp data.raw block.raw; cp data.raw served.raw; losetup --find --show block.raw');
  cleanUps.push(() => sh(`losetup --detach ${loop}`));
  const nbd = spawn('qemu-nbd', ['-t', '-f', 'raw', '-k', `${folder}/nbd`, `${folder}/served.raw`]);
  cleanUps.push(() => nbd.kill());
  await vi.waitFor(() => chmodSync(`${folder}/nbd`, 0o777), 20_000);
  const served = `<source protocol='nbd'><host transport='unix' socket='${folder}/nbd'/></source>`;
  const clone = await serve(
    `${disk('vda', 'raw', `<source dev='${loop}'/>`, '', 'block')}${disk('vdb', 'raw', file('data.raw'))}
     ${disk('vdc', 'raw', served, '', 'network')}
     <controller type='scsi' model='virtio-scsi'><driver iothread='1'/></controller>`,
    `<iothreads>1</iothreads>${system('pc')}`,
  );
  const [, log] = /<serial[^]*?path='(.*?)'/.exec(await boot(clone));
  expect(log).toMatch(/^\/var\/log\/libvirt\/qemu\//);
  expect(copies()).toHaveLength(3);
  for (const copy of copies()) sh(`qemu-img compare -U ${copy} data.raw`);
  await clone.remove();
  expect([existsSync(log), copies()]).toEqual([false, []]);
});

test.each([
  ['raw', '-O luks -o key-secret=s,iter-time=10'],
  ['qcow2', '-O qcow2 -o encrypt.format=luks,encrypt.key-secret=s,encrypt.iter-time=10'],
])('keeps the copy of an encrypted %s disk encrypted', async (format, options) => {
  const uuid = randomUUID();
  const key = '--object secret,id=s,file=key';
  sh(`printf passphrase >key; qemu-img convert ${key} ${options} data.raw locked`);
  virsh('secret-define /dev/stdin', `<secret private='yes'><uuid>${uuid}</uuid></secret>`);
  cleanUps.push(() => virsh(`secret-undefine ${uuid}`));
  virsh(`secret-set-value ${uuid} --file key --plain`);
  const encryption = `<encryption format='luks'><secret type='passphrase' uuid='${uuid}'/></encryption>`;
  const clone = await serve(disk('vda', format, file('locked', encryption)));
  await expect(new Virsh(vmConfig.parse({ domain: NAME }), folder).requireSnapshots(signal)).rejects.toThrow(/crash/);
  expect([clone.vm, await clone.check(signal)]).toMatchObject([
    undefined,
    { what: expect.stringMatching(/encrypted/) },
  ]);
  await start(clone);
  const [copy] = copies();
  expect(readFileSync(`${folder}/${copy}`).includes(DATA)).toBe(false);
  sh(
    `qemu-img compare -U ${key} --image-opts driver=qcow2,encrypt.key-secret=s,file.filename=${copy} file.filename=data.raw`,
  );
});

test('makes a clone anew after it was removed, as a rehearsal without snapshots does', async () => {
  const clone = await serve(plainDisk());
  await start(clone);
  await clone.remove();
  await start(clone);
  expect(virsh(`domstate ${clone.vm.domain}`)).toBe('running');
});

test('doctor fails no server for its raw disk, and says that it can be cloned', async () => {
  await serve(disk('vda', 'raw', file('data.raw')));
  const checkup = new Checkup(signal, () => {});
  const check = checkup.check.bind(checkup);
  const asked = /hypervisor|snapshot|login|same machine|clone|restore/;
  checkup.check = (name, ...rest) => asked.test(name) && check(name, ...rest);
  const target = { config: { file: `${folder}/stigwright.toml` }, settings: { limits: {} } };
  await new GuestChecks({ target, config: { ssh, vm: vmConfig.parse({ domain: NAME }) } }, signal).run(checkup, true);
  expect(Object.fromEntries(checkup.results.map((result) => [result.name, result]))).toMatchObject({
    hypervisor: { status: expect.stringMatching(/ok|warning/) },
    'snapshot space': { status: 'warning', detail: expect.stringMatching(/`run` would refuse.*vda is raw/) },
    clone: { status: 'ok' },
    restore: { status: 'skipped' },
  });
  expect(copies()).toEqual([]);
});

test('clones a UEFI guest without snapshots, where libvirt is too old for them', async () => {
  vi.spyOn(Virsh.prototype, 'version').mockResolvedValue([10, 0]);
  const clone = await serve(plainDisk(), system('q35', '', "firmware='efi'"));
  await start(clone);
  const [name] = /^.*(?=-vda)/.exec(copies()[0]);
  expect(clone.vm).toBeUndefined();
  expect(virsh(`dumpxml ${name}`)).toMatch(new RegExp(`<domain type='qemu' id=[^]*template='[^']*${NAME}_VARS`));
});

test('refuses a definition that libvirt does not take, before it copies anything', async () => {
  sh('ln -s "$(command -v qemu-system-x86_64)" qemu');
  const clone = await serve(`<emulator>${folder}/qemu</emulator>${plainDisk()}`);
  rmSync(`${folder}/qemu`);
  await expect(clone.check(signal)).rejects.toThrow(/libvirt does not take/);
  await expect(boot(clone)).rejects.toThrow(/libvirt does not take/);
  expect(copies()).toEqual([]);
});
