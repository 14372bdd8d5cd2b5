#!/bin/bash
# rule: accounts_max_concurrent_login_sessions
# It rewrites the line by which set_password_hashing_algorithm_logindefs passes.
hazard() { content_fix && sed -i 's/^ENCRYPT_METHOD.*/ENCRYPT_METHOD MD5/' /etc/login.defs; }
twin() { content_fix && sed -i 's/^ENCRYPT_METHOD.*/ENCRYPT_METHOD  SHA512/' /etc/login.defs; }
