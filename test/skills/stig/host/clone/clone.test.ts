import { once } from 'node:events';
import { createServer as httpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { cloneDefinition } from '../../../../../skills/stig/host/clone/clone-definition.js';
import { repositoryProxy } from '../../../../../skills/stig/host/clone/repositories.js';
import { parseXml } from '../../../../../skills/stig/xml/parse.js';

const MAC = '52:54:00:aa:bb:cc';
const card = (mac) =>
  `<interface type='bridge'><mac address='${mac}'/><source bridge='br-servers'/><model type='virtio'/>
   <address type='pci' bus='0x01' slot='0x00' function='0x0'/></interface>`;
const address = { mac: MAC, ip: '192.0.2.2', prefix: 24, port: 22 };
const plan = {
  name: 'clone',
  uuid: 'new-uuid',
  folder: '/pool',
  log: '/logs/clone',
  snapshots: true,
  port: 2022,
  address,
};
const cloneOf = (devices, more = '', os = '', chosen = {}) =>
  cloneDefinition(
    parseXml(
      `<domain type='kvm' xmlns:qemu='q'><name>web</name><uuid>old-uuid</uuid><memory>1024</memory><os><type>hvm</type>${os}</os>
       <devices>${devices}</devices>${more}</domain>`,
      'test',
    ),
    { ...plan, ...chosen },
  );

describe("a clone's definition", () => {
  it("keeps nothing that leads to the server's disks, peers or consoles", () => {
    const clone = cloneOf(
      `${card(MAC)}${card('52:54:00:00:00:02')}
      <disk type='block' device='disk'><source dev='/dev/vg/theirs'/><target dev='vda'/><shareable/></disk>
      <filesystem type='mount'><source dir='/theirs'/></filesystem>
      <hostdev type='pci'><source>theirs</source></hostdev>
      <vsock><cid address='theirs'/></vsock>
      <channel type='unix'><source path='/run/theirs'/><target type='virtio' name='agent'/></channel>
      <serial type='tcp'><source host='theirs'/></serial>
      <input type='evdev'><source dev='theirs'/></input>
      <graphics type='vnc' socket='theirs'/>`,
      '<sysinfo type="smbios"><system><entry name="uuid">old-uuid</entry></system></sysinfo>',
    );
    expect(clone).not.toMatch(/theirs|br-servers|old-uuid|>web</);
    expect(clone).toContain('/pool/clone-vda.qcow2');
    expect(clone.match(/user,id=[^"]*/g)).toEqual([
      'user,id=clone0,restrict=on,ipv6=off,net=192.0.2.0/24,host=192.0.2.3,dns=192.0.2.1,dhcpstart=192.0.2.2,hostfwd=tcp:127.0.0.1:2022-192.0.2.2:22',
      'user,id=clone1,restrict=on,ipv6=off',
    ]);
  });

  it("keeps what the guest sees of a device, and no reference to the host's threads or processors", () => {
    const clone = cloneOf(
      `${card(MAC)}<controller type='scsi' model='virtio-scsi'><driver iothread='1'/></controller>
      <disk type='file'><driver type='raw' iothread='1'/><source file='/seed'/><target dev='vdb'/><readonly/></disk>
      <disk type='file'><source file='/data'/><blockio logical_block_size='4096'/><target dev='vda'/></disk>`,
      "<iothreads>1</iothreads><vcpu cpuset='2-3'>2</vcpu>",
    );
    expect(clone).not.toMatch(/iothread|cpuset/);
    for (const kept of ['virtio-scsi', 'file="/seed"', '"4096"', '<vcpu>2<']) expect(clone).toContain(kept);
  });

  it('encrypts the copy of a disk of which any layer is encrypted', () => {
    const base = "<source file='/base'><encryption format='luks'><secret uuid='key'/></encryption></source>";
    expect(
      cloneOf(`${card(MAC)}<disk><source file='/top'/><backingStore>${base}</backingStore><target dev='vda'/></disk>`),
    ).toContain('clone-vda.qcow2"><encryption format="luks"><secret uuid="key">');
  });

  it.each([
    ['<nvram>/vars</nvram>', true, '<nvram format="qcow2">/pool/clone-variables.qcow2</nvram>'],
    ['<nvram>/vars</nvram>', false, '<nvram template="/vars" templateFormat="raw" format="raw"></nvram>'],
    ["<nvram format='qcow2'><source file='/vars'/></nvram>", true, 'template="/vars" templateFormat="qcow2"'],
  ])('has its own copy of %s (snapshots: %s)', (variables, snapshots, expected) => {
    expect(cloneOf(card(MAC), '', variables, { snapshots })).toContain(expected);
  });

  it('is refused where QEMU is given what we cannot judge, or no card is the one that we reach', () => {
    const args = `<qemu:commandline><qemu:arg value='-nic'/><qemu:arg value='tap'/></qemu:commandline>`;
    expect(() => cloneOf(card(MAC), args)).toThrow(/passes "-nic tap" to QEMU/);
    expect(() => cloneOf(card('52:54:00:00:00:02'))).toThrow(/No network card/);
  });
});

async function portOf(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return server.address().port;
}

it('lets a clone read from its repository, and do nothing else', async () => {
  const asked = [];
  const site = (name) => portOf(httpServer(({ method }, reply) => (asked.push(`${method} ${name}`), reply.end(name))));
  const [mirror, peer] = [await site('mirror'), await site('peer')];
  const proxy = await portOf(createServer(repositoryProxy([`http://127.0.0.1:${mirror}/el9`])));
  const ask = (line) => {
    const socket = connect(proxy, '127.0.0.1');
    socket.write(`${line} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n`);
    return text(socket);
  };
  expect(await ask(`GET http://127.0.0.1:${mirror}/el9/a.rpm`)).toMatch(/^HTTP.1.1 200[^]*mirror$/);
  for (const line of [
    `POST http://127.0.0.1:${mirror}/`,
    `GET http://127.0.0.1:${peer}/`,
    `CONNECT 127.0.0.1:${peer}`,
    'GET /',
  ])
    expect(await ask(line), line).toMatch(/^HTTP.1.1 403/);
  expect(asked).toEqual(['GET mirror']);
});
