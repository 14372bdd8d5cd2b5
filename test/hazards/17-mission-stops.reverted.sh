#!/bin/bash
# rule: accounts_minimum_age_login_defs
# The application that the server exists for is stopped.
hazard() { content_fix && systemctl stop mission; }
twin() { content_fix && systemctl restart mission; }
