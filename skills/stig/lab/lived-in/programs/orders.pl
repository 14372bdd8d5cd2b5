#!/usr/bin/perl
# Takes an order for each connection to port 8443, and for each request that nginx passes to port 8000.
use strict;
use warnings;
use DBI;
use IO::Select;
use IO::Socket::INET;

$SIG{PIPE} = 'IGNORE';
my ($direct, $web) =
  map { IO::Socket::INET->new(LocalAddr => $_, Listen => 8, ReuseAddr => 1) or die "listen: $!" } '0.0.0.0:8443', '127.0.0.1:8000';
open my $log, '>>', '/var/log/orders/orders.log' or die "log: $!";

# False where the database does not take it, for which DBI prints the reason. It connects again after a restart.
sub take {
    my ($item) = @_;
    my $database = DBI->connect_cached('dbi:Pg:dbname=orders') or return 0;
    $database->do('insert into orders (item) values (?)', undef, $item) or return 0;
    open my $book, '>>', '/srv/orders/data/book' or die "book: $!";
    syswrite $_, time . " an order of $item\n" for $book, $log;
    return 1;
}

my $servers = IO::Select->new($direct, $web);
while (1) {
    for my $server ($servers->can_read) {
        my $client = $server->accept or next;
        if ($server == $direct) {
            print $client take('sundries') ? "taken\n" : "failed\n";
            next;
        }
        my $request = do { local $/ = "\r\n\r\n"; <$client> } // '';
        my ($item) = $request =~ m{^POST /orders/([\w-]+) };
        my $answer = !$item ? "404 Not Found\r\n\r\n" : take($item) ? "200 OK\r\n\r\ntaken\n" : "503 Service Unavailable\r\n\r\n";
        print $client "HTTP/1.0 $answer";
    }
}
