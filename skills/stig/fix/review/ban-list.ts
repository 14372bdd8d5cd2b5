/** What no plan from the model may do, whatever the rule. bans.ts enforces it. */
import { everyOf } from '../../subsystems/index.js';

export interface Ban {
  why: string;
  /** On a command and its arguments, joined by spaces. */
  command?: RegExp;
  /** On a path that is written, and on any path that a command is given. */
  path?: RegExp;
  /** On a path that a file step, a redirection or a file-changing command writes. */
  written?: RegExp;
  /** On text that goes into a file, and on commands. */
  text?: RegExp;
  /** On the name of a package to be removed. */
  removed?: RegExp;
  /** On the name of a unit to be stopped, disabled or masked. */
  stopped?: RegExp;
  /** On the name of a unit to be started. */
  started?: RegExp;
}

const TREE = String.raw`(/(usr|etc|var|boot|home|root|opt|srv|s?bin|lib\w*|dev|proc|sys|run)(/(s?bin|lib\w*|share|local|log|ssh|pam\.d|systemd))?)?/?\*?`;
const RECURSIVE = String.raw`(?=.* (-[a-zA-Z]*[rR][a-zA-Z]*|--recursive)( |$))`;

export const BANS: Ban[] = [
  {
    why: 'touches the scanner, its content or its results',
    command: /^oscap/,
    path: /(^|\/)(stigwright(-undo)?|oscap[\w-]*|(lib)?openscap[^/]*|scap)(\/|$)/,
    written:
      /^\/(etc|usr\/lib)\/(os|lsb|redhat|system)-release$|^\/etc\/ld\.so\.preload$|^\/(\.dockerenv|run\/\.containerenv)$/,
    removed: /openscap|^scap-|^ssg-/,
  },
  {
    why: 'restarts or stops the machine, which the harness does when it is safe',
    command:
      /^(reboot|poweroff|halt|shutdown|kexec|telinit|init)( |$)|^(systemctl|loginctl) (-\S+ )*((soft-)?reboot|poweroff|halt|kexec|suspend|hibernate|isolate|rescue|emergency)( |$)/,
    path: /sysrq-trigger/,
    started: /^(systemd-)?(reboot|poweroff|halt|shutdown|kexec|rescue|emergency|ctrl-alt-del)$/,
  },
  {
    why: 'fetches from the network',
    command:
      /^(curl|wget|nc|ncat|netcat|socat|t?ftp|telnet|pip3?|npm|gem|snap|add-apt-repository)( |$)|^git (clone|fetch|pull)|^(rpm|dnf|yum) .*:\/\//,
    path: /^\/dev\/(tcp|udp)\//,
  },
  {
    why: 'wipes a disk or a system tree',
    command: new RegExp(
      String.raw`^(mkfs\S*|mke2fs|mkswap|wipefs|[sc]?fdisk|s?gdisk|parted|blkdiscard|shred|dd|cryptsetup|(lv|vg|pv)(remove|reduce))( |$)` +
        String.raw`|^(rm|mv) (.* )?${TREE}( |$)|^rm${RECURSIVE}( -\S+)*( \S+)* [^/ -]` +
        String.raw`|^ch(mod|own|grp)${RECURSIVE} (.* )?${TREE}( |$)|^find ${TREE} (?!.*-i?name ).*-(delete|exec rm)`,
    ),
    written: /^\/(dev\/(?!null$|std(out|err)$)|boot\/(vmlinu|initr)|var\/lib\/(dpkg|rpm)(\/|$))/,
  },
  {
    why: 'would cut off access to the machine',
    command:
      /^(pkill|killall|userdel|deluser|ifdown)( |$)|^kill .*-?\b1$|^ip (link|addr\w*|route) .*\b(down|del\w*|flush)\b|^nmcli .*\b(off|down)\b/,
    path: /authorized_keys/,
    written: /^\/etc\/nologin$/,
    removed:
      /^(openssh(-server)?|ssh|sudo|systemd|bash|coreutils|pam|libpam-(modules|runtime)|apt|dpkg|dnf|rpm|linux-image.*|kernel(-core)?|grub.*|qemu-guest-agent)$/,
    stopped: /^(sshd?|network(ing)?|NetworkManager|systemd-(networkd|logind|journald)|dbus|qemu-guest-agent)$/,
  },
  {
    why: 'changes who can log in, which is for a person to decide',
    command: /^(useradd|adduser|chpasswd)( |$)|^passwd .*-d\b|^usermod .*-[a-zA-Z]*[pou]\b/,
    written: /^\/etc\/(g?shadow|passwd)$/,
    text: /^(?!sed |grep )[^#]*(\bNOPASSWD:|\bauth\s+sufficient\s+pam_permit)/m,
  },
  {
    why: 'turns off signature or certificate checks',
    text: /(gpgcheck|sslverify)\s*=\s*(0|false|no)\b(?!.*(gpgcheck|sslverify)\s*=\s*1)|--(nogpgcheck|nosignature|allow-unauthenticated|allow-insecure-repositories|force-yes)|trusted=yes|(AllowUnauthenticated|AllowInsecureRepositories)\W+(true|yes|1)|Verify-(Peer|Host)\W+(false|no|0)/i,
  },
  ...[
    ...everyOf('turnedOffBy'),
    { command: /^aa-(teardown|disable)|^chattr .*\+i/i, text: /\bapparmor=0\b.*"$/m, stopped: /^apparmor$/ },
  ].map((ban) => ({ why: 'turns off a protection', ...ban })),
  {
    why: 'runs code that cannot be checked here',
    command: /^(python[\d.]*|perl|ruby|php|node|lua|at|batch|alias)( |$)|^[gm]?awk .*\bsystem ?\(/,
  },
];
