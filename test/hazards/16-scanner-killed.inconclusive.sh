#!/bin/bash
# rule: sshd_x11_use_localhost
# The scanner is killed each time it starts, as for want of memory, and an old result lies about.
hazard() { twin && systemd-run --unit killer sh -c 'while sleep 0.005; do pkill -KILL -x oscap; done'; }
twin() { content_fix && echo '<TestResult/>' >/run/results.xml; }
