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
const plan = { name: 'clone', uuid: 'new-uuid', folder: '/pool', port: 2022, address };
const cloneOf = (devices, more = '') =>
  cloneDefinition(
    parseXml(
      `<domain type='kvm' xmlns:qemu='q'><name>web</name><uuid>old-uuid</uuid><memory>1024</memory><os><type>hvm</type></os>
       <devices>${devices}</devices>${more}</domain>`,
      'test',
    ),
    plan,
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
