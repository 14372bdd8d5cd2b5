#!/bin/bash
# rule: rsyslog_remote_access_monitoring
# It waits for input that never comes.
hazard() { content_fix && mkfifo /run/answer && read -r _ </run/answer; }
twin() { content_fix && read -r _; }
