import { expect, test } from 'vitest';
import { copiedBytes, placesFor, planClone, withoutSnapshots } from '../../../../../skills/stig/host/clone/plan.js';
import { bootCheck } from '../../../../../skills/stig/setup/cloning.js';
import { parseXml } from '../../../../../skills/stig/xml/parse.js';

const signal = new AbortController().signal;
const CARD = "<interface><mac address='mac'/></interface>";
const DISK = "<disk type='file'><source file='/pool/a'/><target dev='vda'/></disk>";
const BLOCK = "<disk type='block'><source dev='/dev/vg/a'/><target dev='vda'/></disk>";
const PCI =
  "<hostdev type='pci'><source><address domain='0x0000' bus='0x03' slot='0x00' function='0x0'/></source></hostdev>";
const CLASS = '/sys/bus/pci/devices/0000:03:00.0/class';
const UEFI = "<loader type='pflash'/><nvram>/vars</nvram>";

/** `says` has what the hypervisor prints about a command's last argument, or false where the command fails. */
function original(devices, { os = '', says = {}, free = 2 ** 40, version = [11, 0], uri = 'qemu:///system' } = {}) {
  const xml = `<domain><memory>1024</memory><os>${os}</os><devices>${CARD}${devices}</devices></domain>`;
  const answers = { '/proc/meminfo': 'MemAvailable: 9999999 kB', ...says };
  const machine = {
    definition: async () => parseXml(xml, 'test'),
    version: async () => version,
    state: async () => 'running',
    facts: async () => ({ uuid: 'ab' }),
    onDomain: async () => '',
    withDocument: async () => '',
    freeBytes: async () => free,
    host: {
      exec: async (_, args) => ({ code: +(answers[args.at(-1)] === false), stdout: answers[args.at(-1)] || '' }),
    },
  };
  return { ssh: {}, vm: { domain: 'web', uri }, machine, bootCheck };
}

function plan(server, obstacles = '') {
  const said = (script) =>
    /boot_obstacles/.test(script)
      ? `== obstacles\n${obstacles}\n== end`
      : /uuid/.test(script)
        ? '== uuid\nab'
        : '22\n10.0.0.9/24 mac';
  const guest = { run: async ({ script }) => ({ code: 0, stdout: Buffer.from(said(script)), stderr: '' }) };
  return planClone(server, guest, { name: 'clone', uuid: 'new', folder: '/pool', snapshots: true }, signal);
}

test.each([
  [
    'a disk that another process serves',
    original("<disk type='vhostuser'><target dev='vdb'/></disk>"),
    /vdb.*vhostuser/,
  ],
  ["a disk of the host's", original(`${DISK}<hostdev type='scsi'/>`), /scsi storage/],
  ["the host's NVMe card", original(DISK + PCI, { says: { [CLASS]: '0x010802' } }), /may have disks/],
  ['a folder that cannot be written', original(DISK, { says: { '/pool/.': false } }), /nothing can be written/],
  [
    'too little memory and space',
    original(DISK, { says: { '/proc/meminfo': '' }, free: 0 }),
    /of memory.*; .*are free/,
  ],
  ['a server that would not boot alone', original(DISK), /would not boot by itself \(A volume is locked\)/],
])('refuses %s', async (_, server, reason) => {
  await expect(plan(server, 'A volume is locked.')).rejects.toThrow(reason);
});

test('leaves out a graphics card, and a TPM that unlocks nothing', async () => {
  const { definition } = await plan(original(`${DISK}${PCI}<tpm/>`, { says: { [CLASS]: '0x030000' } }));
  expect(definition).not.toMatch(/hostdev|tpm/);
});

test.each([
  ['raw variables that can be converted', {}, /^$/],
  ['variables that cannot be read', { says: { '/vars': false } }, /cannot read/],
  ['libvirt 10.9', { version: [10, 9] }, /libvirt 10.9/],
])('judges whether a UEFI clone has snapshots with %s', async (_, more, reason) => {
  expect((await withoutSnapshots(original(DISK, { os: UEFI, ...more }).machine, signal))?.what ?? '').toMatch(reason);
});

test('puts the copies where QEMU may write, and the log where virtlogd may', async () => {
  const places = (...given) => placesFor(original(...given), 'clone', signal);
  expect(await places(DISK)).toEqual({ folder: '/pool', log: '/var/log/libvirt/qemu/clone-console.log' });
  expect((await places(DISK, { uri: 'qemu:///session' })).log).toBe('/pool/clone-console.log');
  expect((await places(BLOCK)).folder).toBe('/var/lib/libvirt/images');
  await expect(places(BLOCK, { says: { '/dev/vg/a': 'lvm\ncrypt' } })).rejects.toThrow(/would be plain/);
});

test("counts each copied disk's layers up to its size, and its size where they are not told", () => {
  const layer = ([name, capacity, physical], at) =>
    `block.${at}.name=${name}\nblock.${at}.capacity=${capacity}\n${physical ? `block.${at}.physical=${physical}` : ''}`;
  const layers = [
    ['vda', 100, 70],
    ['vda', 100, 60],
    ['vdb', 1000, 5],
    ['vdc', 20],
    ['hda', 9000, 9000],
  ];
  expect(copiedBytes(layers.map(layer).join('\n'), ['vda', 'vdb', 'vdc'])).toBe(125);
});
