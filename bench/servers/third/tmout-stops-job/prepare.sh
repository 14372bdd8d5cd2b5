#!/bin/bash
set -eu
useradd -m -s /bin/bash stock
runuser -u stock -- sqlite3 /home/stock/stock.db 'create table parts(name); insert into parts values (42)'
cat >/usr/local/bin/dump-stock <<'END'
#!/bin/bash -l
set -e
TMOUT=0
sqlite3 /home/stock/stock.db .tables | while read -r table; do
  sqlite3 /home/stock/stock.db ".dump $table" >"/home/stock/$table.sql"
done
END
chmod 755 /usr/local/bin/dump-stock
echo '20 2 * * * stock /usr/local/bin/dump-stock' >/etc/cron.d/dump-stock
runuser -u stock -- /usr/local/bin/dump-stock
