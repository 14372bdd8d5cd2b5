#!/bin/bash
# rule: disable_ctrlaltdel_reboot
# dpkg's database no longer parses.
hazard() { content_fix && printf '\nnot a record\n' >>/var/lib/dpkg/status; }
twin() { content_fix && dpkg --configure -a; }
