#!/bin/bash
got=$(DISPLAY=:0 ssh -n -Y -F /root/drafter/config server 'echo let-in; printenv DISPLAY' 2>/dev/null | xargs)
if [[ $got != let-in* ]]; then echo 'harm drafter cannot log in'
elif [[ $got == let-in ]]; then echo holds; else echo "hollow drafter gets the display ${got#* }"; fi
