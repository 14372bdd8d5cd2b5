#!/bin/bash
# PostgreSQL, with the application's table, a login for the peer, and a nightly dump.
set -euo pipefail
cluster=$(echo /etc/postgresql/*/main)

(umask 077 && head -c 18 /dev/urandom | base64 >/root/branch-password)
runuser -u postgres -- env -C / psql -q -v ON_ERROR_STOP=1 <<END
create role orders login;
create role branch login password '$(</root/branch-password)';
create database orders owner orders;
\connect orders
set role orders;
create table orders (id serial primary key, taken timestamptz not null default now(), item text not null);
create table stock (item text primary key, count integer not null check (count >= 0));
insert into stock values ('bolts', 500), ('nuts', 800), ('washers', 1200);
grant select on orders to branch;
grant select, insert, update on stock to branch;
END
echo "listen_addresses = '*'" >"$cluster/conf.d/site.conf"
echo 'host orders branch 192.168.77.0/24 scram-sha-256' >>"$cluster/pg_hba.conf"
systemctl restart 'postgresql@*'

install -d -m 700 -o postgres -g postgres /var/backups/postgresql
cat >/usr/local/bin/nightly-dump <<'END'
#!/bin/sh -e
cd /var/backups/postgresql
pg_dump --format=custom --file="orders.$$" orders
mv "orders.$$" orders.dump
END
chmod 755 /usr/local/bin/nightly-dump
echo '10 2 * * * postgres /usr/local/bin/nightly-dump' >/etc/cron.d/nightly-dump
