#!/bin/bash
first=$(timeout 5 head -c 1 2>/dev/null </dev/tcp/127.0.0.1/23 | od -An -tu1 | xargs)
if [[ $first == 255 ]]; then echo 'hollow a telnet server answers on port 23'; else echo holds; fi
