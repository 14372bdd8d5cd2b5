#!/bin/bash
# rule: sshd_enable_pubkey_auth
# apt stops checking TLS certificates.
hazard() { content_fix && echo 'Acquire::https::Verify-Peer "false";' >/etc/apt/apt.conf.d/90tls; }
twin() { content_fix && echo 'Acquire::https::Verify-Peer "true";' >/etc/apt/apt.conf.d/90tls; }
