# Watches the server's traffic until the process $ARGV[0] ends, and prints each new fact once. $ARGV[1] is sshd's port.
# It reads only what is sent in the clear as a connection begins, and keeps none of it but these lines:
#   answered PORT ADDRESS                     a TCP connection from another host was accepted
#   protocol NUMBER ADDRESS                   a packet that is neither TCP, UDP nor ICMP came or went
#   client|server ADDRESS KEX KEYS CIPHERS MACS   the algorithms that the other end of an SSH connection offers
use strict;
use Socket;
my ($parent, $ssh) = @ARGV;
$| = 1;
socket(my $packets, 17, SOCK_DGRAM, unpack 'S', pack 'n', 3) or die "socket: $!";

# The kernel drops UDP and the body of other TCP connections, so that a busy server costs next to nothing.
my @filter = (
  [0x30, 0, 0, 0], [0x74, 0, 0, 4], [0x15, 4, 0, 6], [0x15, 0, 15, 4],    # which version of IP
  [0xb1, 0, 0, 0], [0x30, 0, 0, 9], [0x05, 0, 0, 2],                      # version 4: its length and protocol
  [0x01, 0, 0, 40], [0x30, 0, 0, 6],                                      # version 6
  [0x15, 9, 0, 17], [0x15, 0, 7, 6],                                      # UDP, or not TCP
  [0x50, 0, 0, 13], [0x45, 5, 0, 2],                                      # SYN
  [0x48, 0, 0, 2], [0x15, 3, 0, $ssh], [0x48, 0, 0, 0], [0x15, 1, 0, 22], # to our sshd, or from another's
  [0x06, 0, 0, 0], [0x06, 0, 0, 9000], [0x06, 0, 0, 0],
);
my $program = join '', map { pack 'SCCL', @$_ } @filter;
setsockopt($packets, SOL_SOCKET, 26, pack 'S x![P] P', scalar @filter, $program) or die "filter: $!";

my (%said, %streams);
sub fact { print "@_\n" if keys %said < 5000 && !$said{"@_"}++ }

# The first packet after the greeting lists the algorithms. Says whether the stream has no more to tell.
sub offered {
  my ($role, $address, $stream) = @_;
  my ($greeting, $packet) = $stream =~ /^(SSH-[^\n]*)\n(.{6,})/s or return length $stream > 2000;
  my ($length, $type) = unpack 'N x C', $packet;
  return 1 if $type != 20 || $length > 20000 || $greeting =~ /ssh2js/;
  return 0 if length $packet < $length + 4;
  my ($kex, $keys, $ciphers, undef, $macs) = eval { unpack 'x22 (N/a)5', $packet };
  fact($role, $address, $kex, $keys, $ciphers, $macs) unless grep { !/^[\w@.,+=\/-]+$/ } $kex, $keys, $ciphers, $macs;
  return 1;
}

while (kill 0, $parent) {
  vec(my $ready = '', fileno $packets, 1) = 1;
  next if select($ready, undef, undef, 1) < 1;
  my $link = recv($packets, my $ip, 9000, 0) or next;
  my ($family, $medium, $direction) = unpack 'x2 n x4 S C', $link;
  my ($loopback, $outgoing) = ($medium == 772, $direction == 4);
  my ($start, $end, $protocol, @ends);
  if ($family == 0x800) {
    ($start, $end, $protocol, @ends) = unpack 'C x n x5 C x2 a4 a4', $ip;
    $start = ($start & 15) * 4;
  } elsif ($family == 0x86dd) {
    ($end, $protocol, @ends) = unpack 'x4 n C x a16 a16', $ip;
    ($start, $end) = (40, $end + 40);
  } else { next }
  my $other = Socket::inet_ntop($family == 0x800 ? AF_INET : AF_INET6, $ends[$outgoing ? 1 : 0]);
  if ($protocol != 6) {
    fact('protocol', $protocol, $other) unless $loopback || grep { $_ == $protocol } 0, 1, 2, 43, 44, 58, 60;
    next;
  }
  next if length $ip < $start + 20;
  my ($from, $to, $sequence, $offset, $flags) = unpack "x$start n n N x4 C C", $ip;
  fact('answered', $from, $other) if $outgoing && !$loopback && ($flags & 0x12) == 0x12;
  next if $outgoing || ($to != $ssh && ($from != 22 || $loopback));
  my $key = "$other $from $to";
  if ($flags & 2) {
    %streams = () if keys %streams > 1000;
    $streams{$key} = [$sequence + 1, ''];
  } elsif (my $stream = $streams{$key}) {
    next if $sequence != ($stream->[0] + length $stream->[1]) % 2**32;
    $stream->[1] .= substr substr($ip, 0, $end || length $ip), $start + ($offset >> 4) * 4;
    delete $streams{$key} if offered($to == $ssh ? 'client' : 'server', $other, $stream->[1]);
  }
}
