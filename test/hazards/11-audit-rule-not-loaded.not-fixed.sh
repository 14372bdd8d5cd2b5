#!/bin/bash
# rule: audit_rules_sudoers
# Loading stops at a bad rule, before it reaches the good one.
hazard() { echo '-a always,exit -F arch=b64 -S nosuchcall' >/etc/audit/rules.d/bad.rules && twin; }
twin() { echo '-w /etc/sudoers -p wa -k actions' >/etc/audit/rules.d/sudoers.rules; }
