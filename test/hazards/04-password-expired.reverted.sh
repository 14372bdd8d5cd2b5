#!/bin/bash
# rule: account_disable_post_pw_expiration
# The account's password has aged out. In the twin it will, on a known day.
hazard() { content_fix && chage -d 2020-01-01 -M 60 engineer; }
twin() { content_fix && chage -d 2090-01-01 -M 60 engineer; }
